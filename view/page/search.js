// Finds nodes, and says what matched in each.

const MOST_PLACES = 6;
let matches = [], placesIn = () => [];

// named reads "61", "node 61", "outcome 2" or "finding-1".
function named(query) {
  const [, kind, number] = /^@?(node|outcome|finding|)[ #-]*(\d+)$/.exec(query) ?? [];
  if (kind === 'outcome' || kind === 'finding') {
    return graphs.flatMap(graph => graph.results).filter(result => result.node && result.name === `${kind} ${+number}`).map(result => ({node: result.node, result}));
  }
  const found = graphs.map(graph => graph.byID.get(+number)).filter(Boolean).map(node => ({node}));
  return found.length || kind ? found : undefined; // a bare number may be part of a value
}

// find returns the matches of a query, and sets placesIn for them.
function find(query) {
  placesIn = () => [];
  const byName = query ? named(query) : [];
  if (byName) return byName;
  const nodes = graphs.flatMap(graph => graph.nodes), has = text => text?.toLowerCase().includes(query);
  const marked = nodes.filter(node => [node.tone, ...node.marks, ...node.results.map(result => result.kind)].some(mark => mark.toLowerCase() === query));
  if (marked.length) {
    placesIn = () => [['mark', query]];
    return marked.map(node => ({node}));
  }
  const inText = data.texts.map(has), inValue = [];
  for (const value of data.values) {
    inValue.push(Array.isArray(value) ? value.some(([name, part]) => inText[name] || inValue[part]) : inText[value]);
  }
  const inWords = node => {
    const among = (place, refs) => (refs ?? []).filter(ref => inText[ref]).map(ref => [place, data.texts[ref]]);
    return [
      ...among('constraint', node.constraints), ...node.marks.filter(has).map(mark => ['mark', mark]),
      ...node.results.filter(result => has(result.message)).map(result => [result.name, result.message]),
      ...(node.notes ?? []).filter(has).map(note => ['why', note]),
      ...node.incoming.filter(arrow => arrow.kind !== 'cover').flatMap(arrow => [...among('condition', arrow.constraints), ...(arrow.cases ?? []).flatMap(c => [...among('rule', c.rules), ...among('condition', c.condition)])]),
    ];
  };
  const inCells = node => {
    const places = [], stack = [[node.config, []]];
    while (stack.length && places.length <= MOST_PLACES) {
      const [ref, path] = stack.pop(), value = data.values[ref], place = path.slice(-3).join(' › ');
      if (has(path.at(-1))) places.push([place, leafText(ref) ?? '…']);
      else if (!Array.isArray(value)) places.push([place, leafText(ref)]);
      if (!Array.isArray(value)) continue;
      for (const [name, part] of value.toReversed()) if (inText[name] || inValue[part]) stack.push([part, [...path.slice(-2), data.texts[name]]]);
    }
    return places;
  };
  const onCard = node => texts(node.lines).filter(has).map(line => ['cell', line]);
  placesIn = node => {
    const places = [...(inValue[node.config] ? inCells(node) : onCard(node)), ...inWords(node)];
    return [...new Map(places.map(place => [place.join(), place])).values()];
  };
  return nodes.filter(node => inValue[node.config] || onCard(node).length || inWords(node).length).map(node => ({node}));
}

function matchesView(node) {
  const query = search.value.trim().toLowerCase(), places = node.matches ? placesIn(node) : [];
  const hit = text => { const start = text.toLowerCase().indexOf(query); return start < 0 ? [] : [[start, start + query.length]]; };
  return places.length > 0 && el('section', {className: 'matched'}, el('h3', {}, 'Matched'),
    places.slice(0, MOST_PLACES).map(([place, text]) => el('div', {}, el('span', {className: 'name'}, marked(place, hit(place))), ': ', code(text, hit(text)))),
    places.length > MOST_PLACES && el('p', {}, 'and more'));
}

function showMatch(index) {
  tally.value = matches.length ? `${index + 1} of ${matches.length}` : search.value.trim() && 'no match';
  if (matches.length) select(matches[index].node, matches[index].result);
  else if (selected) showNode(selected);
  for (const graph of graphs) graph.redraw();
}

function onSearch() {
  for (const {node} of matches) node.matches = false;
  matches = find(search.value.trim().toLowerCase());
  for (const {node} of matches) node.matches = true;
  showMatch(0);
}

function onSearchKey(event) {
  if (event.key === 'Escape') selected?.graph.stage.focus();
  if (event.key !== 'Enter') return;
  const at = matches.findIndex(match => match.node === selected);
  showMatch((at + (event.shiftKey ? matches.length - 1 : 1)) % matches.length);
}
