// Starts the page, and keeps the selection, which the address holds.

const [panel, drawer, sheet, search, tally] = ['details', 'cases', 'sheet', 'search', 'matches'].map(id => document.getElementById(id));
const graphs = data.proofs.map((proof, i) => new Graph(proof, data.verdict && ['Before', 'After'][i]));
// chosen is the outcome or finding whose path is lit. lit holds nodes and arrows.
let selected = null, chosen = null, lit = new Set();

function select(node, result = node.results[0]) {
  selected = node;
  chosen = result;
  lit = new Set(chosen ? pathOf(chosen).flatMap(arrow => [arrow, arrow.from, arrow.to]) : []);
  showNode(node);
  node.graph.unfoldTo([...lit].filter(part => part.arrows));
  node.graph.reveal(node);
  for (const twin of node.twins) lit.add(twin);
  node.twins[0]?.graph.bringIntoSight(node.twins);
  for (const graph of graphs) graph.redraw();
  location.replace(addressOf(node, result));
}

// choose is select for a link, which it may remove from the page.
function choose(node, result) {
  sheet.close();
  select(node, result);
  node.graph.stage.focus();
}

// An address ends in #node=61 or #outcome=2. With two proofs it starts with the side: #before&node=61.
function addressOf(node, result) {
  const parts = [node.graph.role?.toLowerCase(), result && `${result.kind}=${result.number}`, result?.node !== node && `node=${node.id}`];
  return '#' + parts.filter(Boolean).join('&');
}

// followAddress selects what the address names, and reports whether there is such a thing.
function followAddress() {
  if (selected && location.hash === addressOf(selected, chosen)) return true;
  const named = new URLSearchParams(location.hash.slice(1)), graph = named.has('before') ? graphs[0] : graphs.at(-1);
  const result = graph.results.find(({kind, number}) => named.get(kind) === String(number));
  const node = graph.byID.get(+named.get('node')) ?? result?.node;
  if (node) select(node, result);
  return Boolean(node);
}

document.onkeydown = event => {
  if (sheet.open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === '/' && event.target !== search) {
    event.preventDefault();
    search.select();
  }
  const movesCaret = event.target === search && search.value && !/Up|Down/.test(event.key);
  const scrolls = event.target.matches('.scroll:focus-visible');
  if (event.key.startsWith('Arrow') && !event.shiftKey && !movesCaret && !scrolls) {
    event.preventDefault();
    (graphs.find(graph => graph.stage === event.target) ?? selected?.graph)?.moveSelection(event.key);
  }
};
search.oninput = onSearch;
search.onkeydown = onSearchKey;
sheet.onclick = event => { if (event.target === sheet) sheet.close(); };
window.onhashchange = followAddress;

const heading = document.querySelector('h1');
heading.textContent = heading.title = data.proofs[0].id;
if (data.index) heading.before(el('a', {href: data.index}, '← All proofs'));
if (data.verdict) {
  const {word, report} = data.verdict;
  document.body.className = 'pair';
  Object.assign(document.getElementById('verdict'), {
    hidden: false, className: 'pill verdict-' + word,
    textContent: {proved: 'Proved equivalent', refuted: 'Refuted: not equivalent'}[word] ?? 'Undecided',
    onclick: () => showSheet('Verdict: ' + word, el('pre', {}, (report ?? []).join('\n'))),
  });
  for (const node of graphs[1].nodes) {
    node.twins = (node.origins ?? []).map(id => graphs[0].byID.get(id));
    for (const twin of node.twins) twin.twins.push(node);
  }
}
document.getElementById('graphs').append(...graphs.map(graph => graph.element));

// The page opens on what is wrong, if anything is, and otherwise with as much in sight as can be read.
const last = graphs.at(-1), finding = last.results.find(result => result.kind === 'finding' && result.node);
const wrong = finding?.node ?? last.nodes.find(node => node.marks.includes('failing'));
const first = wrong ?? last.nodes.find(node => node.tone === 'merged' && node.shown) ?? last.nodes[0];
const isLinked = followAddress();
if (!isLinked && first) select(first, finding);
for (const graph of graphs) graph.fit(ZOOM.ids);
if (selected) {
  if (isLinked || wrong) selected.graph.reveal(selected);
  else selected.graph.bringIntoSight([selected]);
  selected.twins[0]?.graph.bringIntoSight(selected.twins);
  selected.graph.stage.focus();
}
