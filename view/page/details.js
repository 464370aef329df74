// Fills the side panel and the sheet: a node's cells, what changed, and tables.

const LONG_TEXT = 160;
const ARROW_NAMES = {edge: 'Edge', merged: 'Merged edge', split: 'Branch', cover: 'Cover', ndbranch: 'Choice'};

function texts(refs) { return (refs ?? []).map(ref => data.texts[ref]); }

// code shows a text, of which a long one opens on a click. If another is given, the
// part in which they differ is marked, and stays in sight.
function code(text, other) {
  let start = 0, end = 0;
  if (other !== undefined) {
    const most = Math.min(text.length, other.length), inWord = i => /\w\w/.test(text.substr(i - 1, 2));
    while (start < most && text[start] === other[start]) start++;
    while (end < most - start && text.at(-1 - end) === other.at(-1 - end)) end++;
    for (let i = 0; i < 80 && start > 0 && /\w/.test(text[start - 1]); i++) start--;
    for (let i = 0; i < 80 && end > 0 && inWord(text.length - end); i++) end--;
  }
  const parts = (from, to) => start + end === 0 ? [text.slice(from, to)] :
    [text.slice(from, start), el('mark', {}, text.slice(start, Math.min(to, text.length - end))), text.slice(text.length - end, to)];
  if (text.length <= LONG_TEXT) return el('code', {}, parts(0, text.length));
  const from = start > LONG_TEXT / 2 ? start - 24 : 0;
  const element = el('code', {}, from > 0 && '…', parts(from, from + LONG_TEXT),
    el('button', {className: 'more', onclick: () => element.replaceChildren(...parts(0, text.length))}, `all ${count(text.length, 'character')}`));
  return element;
}

function leafText(ref) { return typeof data.values[ref] === 'number' ? data.texts[data.values[ref]] : undefined; }

function valueView(ref, otherRef, depth = 0) {
  if (ref < 0) return el('i', {}, 'absent');
  const value = data.values[ref];
  if (!Array.isArray(value)) return code(leafText(ref), leafText(otherRef));
  return el('div', {className: 'fields'}, value.map(([name, part]) => {
    const title = el('span', {className: 'name'}, data.texts[name]);
    const open = value.length < 30 && depth < 12;
    return Array.isArray(data.values[part]) ? disclosure(title, () => valueView(part, undefined, depth + 1), open) : el('div', {}, title, valueView(part));
  }));
}

// disclosure builds its body when it is first opened.
function disclosure(title, body, open) {
  const element = el('details', {open}, el('summary', {}, title));
  const fill = () => { if (element.open && element.children.length === 1) element.append(el('div', {}, body())); };
  element.ontoggle = fill;
  fill();
  return element;
}

function table(className, head, rows) {
  return el('div', {className: 'scroll'}, el('table', {className},
    el('thead', {}, el('tr', {}, head.map(cell => el('th', {}, cell)))),
    el('tbody', {}, rows.map(([first, ...rest]) => el('tr', {}, el('th', {}, first), rest.map(cell => el('td', {}, cell)))))));
}

function list(className, refs) { return refs && el('ul', {className}, texts(refs).map(text => el('li', {}, code(text)))); }

function nodeLink(node) {
  return el('button', {className: 'link', onclick: () => { sheet.close(); select(node); }}, 'node ' + node.id);
}

// cardLines are a node's picked cells or, if those are empty, what else changed.
function cardLines(node) {
  const changes = node.idle && node.incoming.find(arrow => arrow.from === node.parent)?.changes;
  const lines = (changes || []).filter(({path}) => data.texts[path] !== 'k').slice(0, 8).map(({path, values: [before, after]}) => {
    const name = data.texts[path].split(' › ').at(-1), sign = before < 0 ? '+ ' : after < 0 ? '− ' : '';
    return `${sign}${name}: ${briefValue(after < 0 ? before : after)}`;
  });
  return lines.length ? lines : texts(node.lines);
}

function briefValue(ref) {
  return leafText(ref)?.slice(0, 80) ?? `{${data.values[ref].slice(0, 3).map(([name, part]) => `${data.texts[name]}: ${leafText(part)?.slice(0, 40) ?? '…'}`).join(', ')}}`;
}

function changesView(arrow) {
  const rows = (arrow.changes ?? []).map(({path, values: [before, after]}) => el('div', {className: 'change'},
    el('div', {className: 'name'}, data.texts[path]),
    before >= 0 && el('div', {className: 'removed'}, valueView(before, after)),
    after >= 0 && el('div', {className: 'added'}, valueView(after, before))));
  const constraints = (arrow.added || arrow.removed) && el('div', {className: 'change'},
    el('div', {className: 'name'}, 'constraints'),
    texts(arrow.removed).map(text => el('div', {className: 'removed'}, code(text))),
    texts(arrow.added).map(text => el('div', {className: 'added'}, code(text))));
  return rows.length || constraints ? [rows, constraints] : el('p', {}, 'The state is the same.');
}

// amongPeers shows a value of a table, marked where it differs from another of its field.
function amongPeers(ref, peers) { return valueView(ref, peers.find(other => other !== ref && other >= 0)); }

function casesTable(arrow) {
  const columns = (arrow.variables ?? []).map((_, i) => arrow.cases.map(c => c.values[i]));
  const rest = refs => refs?.length > 2 ? disclosure(count(refs.length, 'constraint'), () => list('conjuncts', refs), false) : list('conjuncts', refs);
  const hasRest = arrow.cases.some(c => c.rest);
  const variables = (arrow.variables ?? []).map(texts).map(([name, places]) => [code(name), el('small', {title: places}, places)]);
  return table('cases', ['Condition', ...variables, 'Steps', ...(hasRest ? ['Also holds'] : [])], arrow.cases.map(c => [
    list('conjuncts', c.condition) ?? code('true'), ...(c.values ?? []).map((ref, i) => leafText(ref)?.length > LONG_TEXT ? amongPeers(ref, columns[i]) : valueView(ref)), c.depth,
    ...(hasRest ? [rest(c.rest)] : []),
  ]));
}

// showCases fills the drawer under the graphs, if merged edges lead to the node.
function showCases(node) {
  const merged = node.incoming.filter(arrow => arrow.kind === 'merged');
  drawer.hidden = !merged.length;
  drawer.replaceChildren(...merged.flatMap(arrow => {
    const title = `${count(arrow.cases.length, 'case')} from node ${arrow.from.id} to node ${node.id}`;
    const shared = arrow.shared ? 'in all of them: ' + texts(arrow.shared).join(', ') : '';
    const enlarge = () => showSheet(title, shared && el('p', {}, code(shared)), casesTable(arrow));
    return [el('h2', {}, title, el('span', {title: shared}, shared), el('button', {onclick: enlarge}, 'Enlarge')), casesTable(arrow)];
  }));
}

function narrowingView(arrow) {
  return [list('conditions', arrow.constraints), arrow.subst && disclosure(`Substitutes ${count(arrow.subst.length, 'variable')}`,
    () => table('', ['Variable', 'Value'], arrow.subst.map(pair => texts(pair).map(text => code(text)))), arrow.subst.length <= 8)];
}

function rulesView(arrow) {
  return (arrow.cases ?? []).map((c, i) => c.rules &&
    disclosure(arrow.cases.length > 1 ? `Rules of case ${i + 1}` : 'Rules', () => list('rules', c.rules), arrow.cases.length === 1 && c.rules.length <= 3));
}

function arrowView(arrow, open) {
  const steps = arrow.kind === 'edge' ? ', ' + count(arrow.cases[0].depth, 'step') : '';
  const rules = () => arrow.cases?.length > 3 ? disclosure('Rules', () => rulesView(arrow), false) : rulesView(arrow);
  return el('section', {className: 'arrow'}, disclosure(el('h3', {}, `${ARROW_NAMES[arrow.kind]} from `, nodeLink(arrow.from), steps),
    () => [narrowingView(arrow), rules(), arrow.kind !== 'cover' && changesView(arrow)], open));
}

function showNode(node) {
  const fromParent = node.incoming.find(arrow => arrow.from === node.parent && arrow.kind !== 'cover');
  const others = node.incoming.filter(arrow => arrow !== fromParent), otherViews = () => others.map(arrow => arrowView(arrow, false));
  const cover = node.arrows.find(arrow => arrow.kind === 'cover');
  panel.replaceChildren(el('div', {},
    el('h2', {}, node.graph.role && node.graph.role + ': ', 'Node ' + node.id, node.marks.map(mark => el('span', {className: TONES.includes(mark) ? 'pill ' + mark : 'pill'}, mark))),
    fromParent && arrowView(fromParent, true),
    others.length > 4 ? el('section', {}, disclosure(el('h3', {}, `${others.length} ${fromParent ? 'more ' : ''}ways here`), otherViews, false)) : otherViews(),
    cover && el('section', {}, el('h3', {}, 'Covered by ', nodeLink(cover.to)), narrowingView(cover)),
    node.constraints && el('section', {}, disclosure(el('h3', {}, count(node.constraints.length, 'constraint')), () => list('conditions', node.constraints), node.constraints.length <= 8)),
    el('section', {className: 'cells'}, el('h3', {}, 'Cells'), valueView(node.config))));
  panel.scrollTop = 0;
  showCases(node);
}

function showOutcomes(graph) {
  const {total, nodes, rows} = graph.proof.outcomes, ends = nodes.map(id => graph.byID.get(id));
  const head = ends.map(node => [nodeLink(node), ' ', node.marks.filter(mark => mark !== 'leaf').join(' · ')]);
  showSheet(total > nodes.length ? `The first ${nodes.length} of ${count(total, 'outcome')}` : count(total, 'outcome'),
    el('p', {}, rows.length ? 'Only what differs between them is listed.' : 'Their cells are all the same.'),
    table('outcomes', ['', ...head], rows.map(({path, values}) =>
      [data.texts[path], ...values.map(ref => amongPeers(ref, values))])));
}

function showSheet(title, ...body) {
  sheet.replaceChildren(el('h2', {}, title, el('button', {onclick: () => sheet.close()}, 'Close')), ...body);
  sheet.showModal();
}
