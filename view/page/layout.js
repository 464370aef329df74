// Places nodes in rows, so that only the arrows that close a loop point upwards.
// Nothing here recurses: a proof may be one chain of thousands of nodes.

const CARD_LINES = data.proofs.some(proof => proof.nodes.some(node => node.lines?.length > 2)) ? 3 : 2;
const CARD = {width: 216, height: 30 + 16 * CARD_LINES};
const PITCH = {x: 236, y: CARD.height + 60};

// layOut returns the rows of nodes that folding leaves, each ordered by x.
function layOut(nodes, roots) {
  for (const node of nodes) Object.assign(node, {shown: false, row: 0, above: null, below: []});
  const order = forwardOrder(roots);
  order.forEach((node, i) => { node.rank = i; });
  // A node hangs below the deepest of the nodes that lead to it.
  for (const node of order) {
    for (const {to} of openArrows(node)) {
      if (to.rank > node.rank && to.row <= node.row) Object.assign(to, {row: node.row + 1, above: node});
    }
  }
  for (const node of order) {
    node.below = [...new Set(openArrows(node).map(arrow => arrow.to))].filter(to => to.above === node);
  }
  for (const node of order.toReversed()) node.outline = pack(node.below);
  const tops = roots.filter(root => root.shown && !root.above);
  pack(tops);
  const rows = [];
  for (const node of order) {
    node.x = node.offset + (node.above?.x ?? 0);
    node.y = node.row * PITCH.y;
    (rows[node.row] ??= []).push(node);
  }
  for (const row of rows) row.sort((a, b) => a.x - b.x);
  return rows;
}

function openArrows(node) { return node.folded ? [] : node.arrows; }

// forwardOrder marks what the roots reach as shown, and lists it sources first.
function forwardOrder(roots) {
  const finished = [];
  for (const root of roots) {
    const stack = root.shown ? [] : [{node: root, next: 0}];
    root.shown = true;
    while (stack.length) {
      const top = stack.at(-1), to = openArrows(top.node)[top.next++]?.to;
      if (!to) {
        finished.push(stack.pop().node);
      } else if (!to.shown) {
        to.shown = true;
        stack.push({node: to, next: 0});
      }
    }
  }
  return finished.reverse();
}

// pack sets subtrees side by side, as closely as their outlines allow, and returns
// the outline under a parent. An outline lists its left and right edges from the
// bottom row up, less a shift, so that joining two costs the shorter one's height.
function pack(subtrees) {
  let joined = null;
  for (const node of subtrees) {
    const next = node.outline;
    node.outline = null;
    node.offset = 0;
    if (!joined) {
      joined = next;
      continue;
    }
    const shared = Math.min(joined.left.length, next.left.length);
    for (let i = 1; i <= shared; i++) {
      node.offset = Math.max(node.offset, joined.right.at(-i) + joined.shift + PITCH.x - next.left.at(-i) - next.shift);
    }
    next.shift += node.offset;
    const [long, short, side] = joined.left.length > shared ? [joined, next, 'right'] : [next, joined, 'left'];
    for (let i = 1; i <= shared; i++) long[side][long[side].length - i] = short[side].at(-i) + short.shift - long.shift;
    joined = long;
  }
  joined ??= {left: [], right: [], shift: 0};
  const middle = (subtrees.at(-1)?.offset ?? 0) / 2;
  for (const node of subtrees) node.offset -= middle;
  joined.shift -= middle;
  joined.left.push(-joined.shift);
  joined.right.push(-joined.shift);
  return joined;
}
