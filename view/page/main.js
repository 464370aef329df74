// Starts the page, and handles selection and search.

const [panel, drawer, sheet, search, tally] = ['details', 'cases', 'sheet', 'search', 'matches'].map(id => document.getElementById(id));
const graphs = data.proofs.map((proof, i) => new Graph(proof, data.verdict && ['Before', 'After'][i]));
let selected = null, matches = [];

function select(node) {
  selected = node;
  showNode(node);
  node.graph.reveal(node);
  for (const graph of graphs) graph.redraw();
}

// find takes a number as a node's id if there is such a node, and otherwise looks
// for the query in all that the page says of each node.
function find(query) {
  const nodes = graphs.flatMap(graph => graph.nodes), numbered = nodes.filter(node => String(node.id) === query);
  if (!query || numbered.length) return numbered;
  const inText = data.texts.map(text => text.toLowerCase().includes(query)), inValue = [];
  for (const value of data.values) {
    inValue.push(Array.isArray(value) ? value.some(([name, part]) => inText[name] || inValue[part]) : inText[value]);
  }
  const inAny = refs => refs?.some(ref => inText[ref]);
  const marked = nodes.filter(node => [node.tone, ...node.marks].some(mark => mark.toLowerCase() === query));
  return marked.length ? marked : nodes.filter(node => inValue[node.config] || inAny(node.lines) || inAny(node.constraints) ||
    node.marks.some(mark => mark.toLowerCase().includes(query)) ||
    node.incoming.some(arrow => inAny(arrow.label) || arrow.cases?.some(c => inAny(c.rules))));
}

function showMatch(index) {
  tally.value = matches.length ? `${index + 1} of ${matches.length}` : search.value.trim() && 'no match';
  if (matches.length) select(matches[index]);
  for (const graph of graphs) graph.redraw();
}

search.oninput = () => {
  for (const node of matches) node.matches = false;
  matches = find(search.value.trim().toLowerCase());
  for (const node of matches) node.matches = true;
  showMatch(0);
};
search.onkeydown = event => {
  if (event.key === 'Enter') showMatch((matches.indexOf(selected) + (event.shiftKey ? matches.length - 1 : 1)) % matches.length);
};
document.onkeydown = event => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.select();
};
sheet.onclick = event => { if (event.target === sheet) sheet.close(); };

const heading = document.querySelector('h1');
heading.textContent = heading.title = data.proofs[0].id;
if (data.verdict) {
  const {word, report} = data.verdict;
  Object.assign(document.getElementById('verdict'), {
    hidden: false, className: 'pill ' + {proved: 'passed', refuted: 'failed', undecided: 'pending'}[word],
    textContent: {proved: 'Proved equivalent', refuted: 'Refuted: not equivalent'}[word] ?? 'Undecided',
    onclick: () => showSheet('Verdict: ' + word, el('pre', {}, (report ?? []).join('\n'))),
  });
}
document.getElementById('graphs').append(...graphs.map(graph => graph.element));
const last = graphs.at(-1).nodes, first = last.find(node => node.tone === 'merged' && node.shown) ?? last[0];
if (first) select(first);
for (const graph of graphs) graph.fit(graph.leastFirstZoom);
