// The tables: a merged node's cases in the drawer, and all outcomes in the sheet.

function table(className, head, rows) {
  return el('div', {className: 'scroll', tabIndex: 0}, el('table', {className},
    el('thead', {}, el('tr', {}, head.map(cell => el('th', {}, cell)))),
    el('tbody', {}, rows.map(([first, ...rest]) => el('tr', {}, el('th', {}, first), rest.map(cell => el('td', {}, cell)))))));
}

// peerViews shows the values of one field, each marked where it differs from the others.
function peerViews(cells) {
  const shownText = cell => cell.brief === undefined ? leafText(cell.value) : data.texts[cell.brief];
  const distinct = read => [...new Set(cells.map(read))].slice(0, 64), shown = distinct(shownText);
  return cells.map(cell => {
    const whole = leafText(cell.value), text = shownText(cell);
    if (whole === undefined) return valueView(cell.value);
    const parts = marked(text, differing(text, shown));
    return text === whole ? el('code', {}, parts) : cutCode(whole, parts, () => marked(whole, differing(whole, distinct(c => leafText(c.value)))));
  });
}

function casesTable(arrow) {
  const {cases} = arrow, columns = (arrow.variables ?? []).map((_, i) => peerViews(cases.map(c => c.cells[i])));
  const rest = refs => refs?.length > 2 ? disclosure(count(refs.length, 'constraint'), () => conjunction('conjuncts', refs), false) : conjunction('conjuncts', refs);
  const hasRest = cases.some(c => c.rest), hasOrigins = cases.some(c => c.origins);
  const variables = (arrow.variables ?? []).map(texts).map(([name, places]) => [code(name), el('small', {title: places}, places)]);
  return table('cases', ['Condition', ...(hasOrigins ? ['Before'] : []), ...variables, 'Steps', ...(hasRest ? ['Also holds'] : [])], cases.map((c, row) => [
    conjunction('conjuncts', c.condition) ?? code('true'),
    ...(hasOrigins ? [nodeLinks((c.origins ?? []).map(id => graphs[0].byID.get(id)))] : []),
    ...columns.map(column => column[row]), c.depth, ...(hasRest ? [rest(c.rest)] : []),
  ]));
}

// showCases fills the drawer under the graphs, if merged edges lead to the node.
function showCases(node) {
  const merged = node.incoming.filter(arrow => arrow.kind === 'merged');
  drawer.hidden = !merged.length;
  drawer.replaceChildren(...merged.flatMap(arrow => {
    const title = `${count(arrow.cases.length, 'case')} from node ${arrow.from.id} to node ${node.id}`;
    const shared = texts(arrow.shared).join(' #And '), note = tag => shared && el(tag, {title: shared}, 'in all of them: ', code(shared));
    const enlarge = () => showSheet(title, note('p'), casesTable(arrow));
    return [el('h2', {}, title, note('span') || el('span'), el('button', {onclick: enlarge}, 'Enlarge')), casesTable(arrow)];
  }));
}

function showOutcomes(graph) {
  const {total, rows} = graph.proof.outcomes, outcomes = graph.results.filter(result => result.kind === 'outcome' && result.node).slice(0, graph.proof.outcomes.nodes.length);
  const head = outcomes.map(result => [resultLink(result),
    el('small', {}, ['node ' + result.node.id, ...result.node.marks.filter(mark => mark !== 'leaf' && mark[0] !== '@')].join(' · '))]);
  showSheet(total > outcomes.length ? `The first ${outcomes.length} of ${count(total, 'outcome')}` : count(total, 'outcome'),
    total > 1 && el('p', {}, rows.length ? 'Only what differs between them is listed.' : 'Their cells are all the same.'),
    table('outcomes', ['', ...head], rows.map(({path, cells}) => [data.texts[path], ...peerViews(cells)])));
}

function showSheet(title, ...body) {
  sheet.replaceChildren(el('h2', {}, title, el('button', {onclick: () => sheet.close()}, 'Close')), ...body.flat().filter(Boolean));
  sheet.showModal();
}
