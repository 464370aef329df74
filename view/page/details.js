// Fills the side panel: a node's cells, and what changed on the way to it.

const ARROW_NAMES = {edge: 'Edge', merged: 'Merged edge', split: 'Branch', cover: 'Cover', ndbranch: 'Choice'};
const MOST_LINKS = 24;

function valueView(ref, otherRef, depth = 0) {
  if (ref < 0) return el('i', {}, 'absent');
  const value = data.values[ref];
  if (!Array.isArray(value)) return code(leafText(ref), differing(leafText(ref), [leafText(otherRef)]));
  return el('div', {className: 'fields'}, value.map(([name, part]) => {
    const title = el('span', {className: 'name'}, data.texts[name]);
    const open = value.length < 30 && depth < 12;
    return Array.isArray(data.values[part]) ? disclosure(title, () => valueView(part, undefined, depth + 1), open) : el('div', {}, title, ': ', valueView(part));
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

function list(className, refs) { return refs && el('ul', {className}, texts(refs).map(text => el('li', {}, code(text)))); }

function nodeLink(node) { return el('button', {className: 'link', onclick: () => choose(node)}, 'node ' + node.id); }

function nodeLinks(nodes) {
  const links = () => nodes.map((node, i) => [i > 0 && ', ', nodeLink(node)]);
  return nodes.length > MOST_LINKS ? disclosure(count(nodes.length, 'node'), links, false) : links();
}

// cardLines are a node's picked cells or, if those are empty, what else changed.
function cardLines(node) {
  const message = node.results.find(result => result.message)?.message;
  if (message) return message.match(/.{1,29}(\s|$)|.{1,29}/g) ?? [];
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

function narrowingView(arrow) {
  return [conjunction('conditions', arrow.constraints), arrow.subst && disclosure(`Substitutes ${count(arrow.subst.length, 'variable')}`,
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
    matchesView(node),
    resultViews(node),
    node.notes && el('section', {className: 'why'}, el('h3', {}, node.marks.includes('failing') ? 'Why it fails' : 'Why it has not passed'),
      node.notes.map(line => el('div', {}, code(line)))),
    node.twins.length > 0 && el('section', {className: 'twins'}, el('h3', {}, node.graph === graphs[0] ? 'In After, it is part of' : 'In Before, it stands for'), nodeLinks(node.twins)),
    fromParent && arrowView(fromParent, true),
    others.length > 4 ? el('section', {}, disclosure(el('h3', {}, `${others.length} ${fromParent ? 'more ' : ''}ways here`), otherViews, false)) : otherViews(),
    cover && el('section', {}, el('h3', {}, 'Covered by ', nodeLink(cover.to)), narrowingView(cover)),
    node.constraints && el('section', {}, disclosure(el('h3', {}, count(node.constraints.length, 'constraint')), () => conjunction('conditions', node.constraints), node.constraints.length <= 8)),
    el('section', {className: 'cells'}, el('h3', {}, 'Cells'), valueView(node.config))));
  panel.scrollTop = 0;
  showCases(node);
}
