// Draws one proof. Arrows go on a canvas, and only the nodes in sight become
// elements, so the size of the graph matters little.

const ZOOM = {overview: 0.04, ids: 0.16, cards: 0.3, lines: 0.55, readable: 0.7, most: 2};
const MARGIN = 18;
const COVERS_DRAWN = 6; // more covers into one node are only hinted at
const ARROWS_CURVED = 600; // more arrows in sight are drawn as plain lines
const WIDE_ROW = 64; // a graph with a wider row starts with only its top unfolded
const WIDE_FAN = 16; // a node with more branches starts folded
const TONES = ['failing', 'pending', 'vacuous', 'refuted', 'bounded', 'target', 'init'];

function toneOf(node) {
  if (node.results.some(result => result.kind === 'finding')) return 'failing';
  if (node.incoming.some(arrow => arrow.kind === 'merged') && !node.marks.includes('failing')) return 'merged';
  const marked = TONES.find(mark => node.marks.includes(mark));
  if (marked || node.marks.includes('stuck')) return marked ?? 'failing';
  if (!node.arrows.length) return 'target';
  return node.arrows[0].kind === 'cover' ? 'covered' : 'plain';
}

class Graph {
  constructor(proof, role) {
    Object.assign(this, {proof, role, nodes: proof.nodes, camera: {x: 0, y: 0, zoom: 1}, cards: new Map()});
    this.link();
    this.canvas = el('canvas');
    this.world = el('div', {className: 'world'});
    this.stage = el('div', {className: 'stage', tabIndex: 0, ariaLabel: 'Graph: arrow keys move between nodes'}, this.canvas, this.world);
    this.element = el('section', {className: 'graph'}, this.toolbar(), this.stage);
    this.listen();
  }

  link() {
    this.byID = new Map(this.nodes.map(node => [node.id, node]));
    for (const node of this.nodes) Object.assign(node, {graph: this, incoming: [], covers: 0, results: [], twins: [], arrows: node.arrows ?? []});
    for (const node of this.nodes) {
      for (const arrow of node.arrows) {
        Object.assign(arrow, {from: node, to: this.byID.get(arrow.target)});
        arrow.to.incoming.push(arrow);
        if (arrow.kind === 'cover') arrow.to.covers++;
      }
    }
    this.results = resultsOf(this);
    this.roots = [];
    for (const node of this.nodes) {
      node.tone = toneOf(node);
      if (node.shown) continue;
      this.roots.push(node);
      forwardOrder([node]);
    }
    this.rows = layOut(this.nodes, this.roots);
    const tooWide = this.rows.some(row => row.length > WIDE_ROW);
    const lastOpen = tooWide ? this.rows.findIndex(row => row.length > WIDE_ROW / 8) - 2 : Infinity;
    for (const node of this.nodes) {
      node.parent = node.above;
      node.folded = node.row > 0 && node.arrows.length > (node.row > lastOpen ? 1 : WIDE_FAN);
    }
    this.rows = layOut(this.nodes, this.roots);
  }

  toolbar() {
    const {status, size, outcomes, exploration} = this.proof;
    const button = (text, title, onclick) => el('button', {title, onclick}, text);
    const facts = [count(size.nodes, 'node'), count(size.rules, 'edge'), count(size.branches, 'branch', 'branches')];
    return el('div', {className: 'toolbar'},
      this.role && el('b', {title: this.proof.id}, this.role),
      status && el('span', {className: 'pill ' + status.toLowerCase()}, status),
      exploration && explorationButtons(this),
      el('span', {className: 'facts'}, facts.join(' · ')),
      outcomes.total > (exploration ? 0 : 1) && Object.assign(button(count(outcomes.total, 'outcome'), 'Compare the ends of all paths', () => showOutcomes(this)), {className: 'outcomes'}),
      el('span', {className: 'tools'},
        button('−', 'Zoom out', () => this.zoomBy(1 / 1.4)),
        button('+', 'Zoom in', () => this.zoomBy(1.4)),
        button('Fit', 'Show the whole graph', () => this.fit(0)),
        button('Fold', 'Fold every branch point', () => this.foldAll(true)),
        button('Unfold', 'Unfold everything', () => this.foldAll(false))));
  }

  listen() {
    const {stage, camera} = this;
    let drag = null;
    stage.onpointerdown = event => { if (!event.button) drag = {x: event.clientX, y: event.clientY, moved: false}; };
    stage.onpointermove = event => {
      if (!drag || !event.buttons) return;
      const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
      if (!drag.moved && Math.hypot(dx, dy) < 4) return;
      stage.setPointerCapture(event.pointerId);
      drag = {x: event.clientX, y: event.clientY, moved: true};
      camera.x += dx;
      camera.y += dy;
      this.redraw();
    };
    stage.onclick = event => {
      const node = drag?.moved || event.target.closest('.card') ? null : this.nodeAt(this.pointOf(event));
      if (node) select(node);
      drag = null;
    };
    stage.addEventListener('wheel', event => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), this.pointOf(event));
    }, {passive: false});
    stage.onkeydown = event => { if (event.key === ' ' && selected?.graph === this && selected.shown) this.toggle(selected); };
    new ResizeObserver(() => this.redraw()).observe(stage);
  }

  moveSelection(key) {
    const node = selected?.graph === this && selected.shown ? selected : this.nodes[0];
    if (!node) return;
    const row = this.rows[node.row], place = row.indexOf(node);
    const onPath = arrows => arrows.find(arrow => lit.has(arrow));
    const next = {
      ArrowUp: onPath(node.incoming)?.from ?? node.above, ArrowDown: (onPath(node.arrows) ?? node.arrows[0])?.to,
      ArrowLeft: row[place - 1], ArrowRight: row[place + 1],
    }[key] ?? node;
    choose(next, chosen && lit.has(next) ? chosen : undefined);
  }

  pointOf(event) {
    const box = this.stage.getBoundingClientRect();
    return {x: event.clientX - box.left, y: event.clientY - box.top};
  }

  // rowZoom is the vertical zoom. Seen from afar, a wide graph keeps its rows apart.
  rowZoom(zoom = this.camera.zoom) {
    return Math.max(zoom, Math.min(ZOOM.cards, (this.stage.clientHeight - 2 * MARGIN) / (this.rows.length * PITCH.y)));
  }

  nodeAt(point) {
    const {x, y, zoom} = this.camera, slack = 3 / zoom;
    const worldX = (point.x - x) / zoom, row = this.rows[Math.round(((point.y - y) / this.rowZoom() - CARD.height / 2) / PITCH.y)];
    return row?.find(node => Math.abs(node.x - worldX) < CARD.width / 2 + slack);
  }

  zoomBy(factor, point = {x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2}) {
    const {camera} = this, zoom = Math.min(ZOOM.most, Math.max(this.extent().zoom / 2, camera.zoom * factor));
    camera.x = point.x - (point.x - camera.x) * zoom / camera.zoom;
    camera.y = point.y - (point.y - camera.y) * this.rowZoom(zoom) / this.rowZoom();
    camera.zoom = zoom;
    this.redraw();
  }

  extent() {
    let left = 0, right = 0;
    for (const row of this.rows) [left, right] = [Math.min(left, row[0].x), Math.max(right, row.at(-1).x)];
    const zoom = Math.min(1, this.stage.clientWidth / (right - left + PITCH.x + 40), (this.stage.clientHeight - MARGIN) / (this.rows.length * PITCH.y));
    return {middle: (left + right) / 2, zoom: zoom || 1};
  }

  // fit shows the whole graph or, if that takes less than the least zoom, its top.
  fit(leastZoom) {
    const {middle, zoom} = this.extent(), whole = zoom >= leastZoom;
    this.camera.zoom = whole ? zoom : ZOOM.ids;
    this.camera.x = this.stage.clientWidth / 2 - (whole ? middle : this.nodes[0].x) * this.camera.zoom;
    this.camera.y = MARGIN;
    this.redraw();
  }

  unfoldTo(nodes) {
    const hidden = nodes.filter(node => !node.shown), opened = new Set();
    for (const node of hidden) {
      for (let above = node.parent; above && !opened.has(above); above = above.parent) {
        above.folded = false;
        opened.add(above);
      }
    }
    if (hidden.length) this.refold();
  }

  // centre puts a place in the middle, unless that leaves room unused above or below the graph.
  centre(x, y) {
    const {camera, stage} = this, lowest = stage.clientHeight - 2 * MARGIN - this.rows.length * PITCH.y * this.rowZoom();
    camera.x = stage.clientWidth / 2 - x * camera.zoom;
    camera.y = Math.min(MARGIN, Math.max(lowest, stage.clientHeight / 2 - (y + CARD.height / 2) * this.rowZoom()));
  }

  // bringIntoSight shows as many of the nodes as fit while their ids can be read.
  bringIntoSight(nodes) {
    this.unfoldTo(nodes);
    const {camera, stage} = this;
    const inSight = node => {
      const x = node.x * camera.zoom + camera.x, y = node.y * this.rowZoom() + camera.y, reach = CARD.width / 2 * camera.zoom;
      return x >= reach && x <= stage.clientWidth - reach && y >= 0 && y <= stage.clientHeight - CARD.height * this.rowZoom();
    };
    if (!nodes.every(inSight)) {
      const span = axis => nodes.reduce(([least, most], node) => [Math.min(least, node[axis]), Math.max(most, node[axis])], [Infinity, -Infinity]);
      const [left, right] = span('x'), [top, bottom] = span('y');
      camera.zoom = Math.max(ZOOM.ids, Math.min(camera.zoom, stage.clientWidth / (right - left + 2 * PITCH.x), stage.clientHeight / (bottom - top + 2 * PITCH.y)));
      this.centre((left + right) / 2, (top + bottom) / 2);
      if (!nodes.some(inSight)) this.centre(nodes[0].x, nodes[0].y);
    }
    this.redraw();
  }

  // reveal brings a node into sight, close enough to read.
  reveal(node) {
    this.unfoldTo([node]);
    const {camera, stage} = this, x = node.x * camera.zoom + camera.x, y = node.y * camera.zoom + camera.y;
    const reach = CARD.width / 2 * camera.zoom;
    if (camera.zoom < ZOOM.cards || x < reach || x > stage.clientWidth - reach || y < 0 || y > stage.clientHeight - CARD.height * camera.zoom) {
      if (camera.zoom < ZOOM.readable) camera.zoom = 0.8;
      this.centre(node.x, node.y);
    }
    this.redraw();
  }

  toggle(node) {
    const {x, y} = node;
    node.folded = !node.folded && node.arrows.length > 0;
    this.refold();
    this.camera.x += (x - node.x) * this.camera.zoom;
    this.camera.y += (y - node.y) * this.rowZoom();
  }

  foldAll(folded) {
    for (const node of this.nodes) node.folded = folded && node.arrows.length > 1;
    this.refold();
    this.fit(ZOOM.overview);
  }

  refold() {
    this.rows = layOut(this.nodes, this.roots);
    this.cards.clear();
    this.world.replaceChildren();
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const {camera: {x, y, zoom}, canvas, stage} = this, scale = devicePixelRatio, rowZoom = this.rowZoom();
    canvas.width = stage.clientWidth * scale;
    canvas.height = stage.clientHeight * scale;
    const sight = {
      left: -x / zoom - PITCH.x, right: (stage.clientWidth - x) / zoom + PITCH.x,
      top: -y / rowZoom - PITCH.y, bottom: (stage.clientHeight - y) / rowZoom + PITCH.y,
    };
    const pen = canvas.getContext('2d'), style = getComputedStyle(stage), colors = {};
    const color = name => colors[name] ??= style.getPropertyValue('--' + name);
    const world = new DOMMatrix([zoom, 0, 0, rowZoom, x, y]);
    pen.scale(scale, scale);
    const inSight = [], arrows = [];
    for (const row of this.rows) {
      for (const node of row) {
        if (node.y > sight.top && node.y < sight.bottom && node.x > sight.left && node.x < sight.right) inSight.push(node);
        for (const arrow of openArrows(node)) if (crosses(arrow, sight)) arrows.push(arrow);
      }
    }
    if (arrows.length > ARROWS_CURVED && zoom < ZOOM.cards) sketchArrows(pen, arrows, world, color('edge'));
    else for (const arrow of arrows) drawArrow(pen, arrow, world, color(arrow.kind));
    for (const arrow of arrows) if (lit.has(arrow)) drawArrow(pen, arrow, world, color('lit'));
    if (zoom < ZOOM.cards) for (const node of inSight) drawBox(pen, node, world, color);
    this.placeCards(zoom < ZOOM.cards ? [] : inSight);
  }

  placeCards(nodes) {
    const {x, y, zoom} = this.camera, kept = new Map();
    for (const node of nodes) {
      const card = this.cards.get(node) ?? this.world.appendChild(this.card(node));
      card.style.transform = `translate(${x + (node.x - CARD.width / 2) * zoom}px, ${y + node.y * zoom}px) scale(${zoom})`;
      card.classList.toggle('selected', node === selected);
      card.classList.toggle('matches', Boolean(node.matches));
      card.classList.toggle('lit', lit.has(node));
      card.classList.toggle('far', zoom < ZOOM.lines);
      kept.set(node, card);
    }
    for (const [node, card] of this.cards) if (!kept.has(node)) card.remove();
    this.cards = kept;
  }

  card(node) {
    const label = (arrow, place) => arrow?.label &&
      el('div', {className: `label ${place} ${arrow.kind}`, title: texts(arrow.label).join('\n')}, el('span', {}, texts(arrow.label).join(' #And ')));
    const lines = cardLines(node), out = openArrows(node);
    const marks = node.results.length ? node.results.map(result => result.name) : node.marks.filter(mark => mark !== 'leaf' && mark !== 'root');
    const card = el('div', {className: 'card ' + node.tone, onclick: () => select(node)},
      label(node.incoming.find(arrow => arrow.from === node.above && arrow.from.arrows.length > 1), 'before'),
      el('div', {className: 'head'}, el('b', {}, node.id), el('span', {}, [...(node.tone === 'merged' ? ['merged'] : []), ...marks].join(' · '))),
      el('div', {title: lines.join('\n')}, squeeze(lines).map(line => el('div', {className: 'line'}, line))),
      out.length === 1 && label(out[0], 'after'),
      out.length === 1 && isHint(out[0]) && el('div', {className: 'label after cover'}, el('span', {}, 'covered by ' + out[0].target)),
      node.arrows.length > 0 && el('button', {
        className: node.folded ? 'fold folded' : 'fold', title: node.folded ? 'Unfold' : 'Fold what follows', tabIndex: -1,
        onclick: event => { event.stopPropagation(); this.toggle(node); },
      }, node.folded ? '+' + node.arrows.length : '−'));
    card.dataset.id = node.id;
    Object.assign(card.style, {width: CARD.width + 'px', height: CARD.height + 'px'});
    return card;
  }
}

// squeeze joins the lines for which a card has no room.
function squeeze(lines) {
  if (lines.length <= CARD_LINES) return lines;
  return CARD_LINES === 2 ? [lines[0], lines.slice(1).join('  ')] : [lines[0], lines.slice(1, -1).join('  '), lines.at(-1)];
}

function isHint(arrow) { return arrow.kind === 'cover' && arrow.to.covers > COVERS_DRAWN && arrow.to.above !== arrow.from; }
