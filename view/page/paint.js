// Paints on a graph's canvas. The matrix called world takes layout to pixels.

function crosses({from, to}, sight) {
  return Math.max(from.x, to.x) > sight.left && Math.min(from.x, to.x) < sight.right &&
    Math.max(from.y, to.y) > sight.top && Math.min(from.y, to.y) < sight.bottom;
}

// drawBox stands in for a card that would be too small to read.
function drawBox(pen, node, world, color) {
  const least = node === selected || node.matches || lit.has(node) ? 5 : 1.5, x = world.e + node.x * world.a, y = world.f + node.y * world.d;
  const width = Math.max(CARD.width * world.a, least), height = Math.max(CARD.height * world.d, least);
  const hasID = width >= 22 && height >= 8, box = [x - width / 2, y, width, height];
  const tone = color(node.matches ? 'match' : lit.has(node) && node.tone !== 'failing' ? 'lit' : node.tone);
  pen.fillStyle = color('paper');
  pen.fillRect(...box);
  // Under an id the colour is a tint, so that ink can be read on it in light and dark.
  Object.assign(pen, {fillStyle: tone, globalAlpha: hasID ? 0.3 : 1}).fillRect(...box);
  Object.assign(pen, {strokeStyle: tone, globalAlpha: 1, lineWidth: lit.has(node) ? 2.5 : 1}).setLineDash([]);
  if (hasID) pen.strokeRect(...box);
  if (node === selected) {
    Object.assign(pen, {strokeStyle: color('ink'), lineWidth: 1.5}).setLineDash([]);
    pen.strokeRect(x - width / 2 - 2, y - 2, width + 4, height + 4);
  }
  if (!hasID) return;
  Object.assign(pen, {fillStyle: color('ink'), font: `bold ${Math.min(height, 12)}px sans-serif`, textAlign: 'center', textBaseline: 'middle'});
  pen.fillText(node.id + (node.folded ? ' +' : ''), x, y + height / 2 + 1, width);
}

function sketchArrows(pen, arrows, {a: zoom, d: rowZoom, e: left, f: top}, color) {
  Object.assign(pen, {strokeStyle: color, lineWidth: 0.5});
  for (const {from, to} of arrows.filter(arrow => !isHint(arrow))) {
    pen.beginPath();
    pen.moveTo(left + from.x * zoom, top + (from.y + CARD.height) * rowZoom);
    pen.lineTo(left + to.x * zoom, top + to.y * rowZoom);
    pen.stroke();
  }
}

function drawArrow(pen, arrow, world, color) {
  const {from, to, kind} = arrow, near = from === selected || to === selected || lit.has(arrow), zoom = world.a;
  const start = from.y + CARD.height, gap = PITCH.y - CARD.height, line = new Path2D(), head = new Path2D();
  let tip = {x: to.x, y: to.y, dx: 0, dy: 1};
  if (isHint(arrow) && from !== selected) {
    tip = {x: from.x, y: start + gap * 0.85, dx: 0, dy: 1};
    line.moveTo(from.x, start);
    line.lineTo(tip.x, tip.y - 6);
  } else if (to.y > from.y) {
    // Leave downwards, cross in the gap above the target, and arrive downwards.
    const bend = to.y - gap, level = from.arrows.length > 1 ? 0.3 : 0.62;
    line.moveTo(from.x, start);
    line.lineTo(from.x, bend);
    line.bezierCurveTo(from.x, bend + gap * level, to.x, bend + gap * (level - 0.25), to.x, bend + gap * (level + 0.22));
    line.lineTo(to.x, to.y - 6);
  } else {
    // Go back up on the side that faces away from the target.
    const away = from.x < to.x ? -1 : 1, side = away * CARD.width / 2, outside = from.x + side + away * 70;
    tip = {x: to.x + side, y: to.y + CARD.height * 0.3, dx: -away, dy: 0};
    line.moveTo(from.x + side, from.y + CARD.height * 0.7);
    line.bezierCurveTo(outside, from.y + CARD.height, outside, tip.y, tip.x + 6 * away, tip.y);
  }
  head.moveTo(tip.x, tip.y);
  for (const wing of [-4.5, 4.5]) head.lineTo(tip.x - 8 * tip.dx + wing * tip.dy, tip.y - 8 * tip.dy + wing * tip.dx);

  pen.strokeStyle = pen.fillStyle = color;
  pen.globalAlpha = near || to.above === from ? 1 : 0.55;
  pen.lineWidth = Math.max(((kind === 'merged' ? 3.5 : 1.4) + (near ? 1 : 0)) * zoom, lit.has(arrow) ? 3 : 0.8);
  pen.setLineDash(kind === 'cover' && zoom >= ZOOM.cards && Math.hypot(to.x - from.x, to.y - from.y) < 2e4 ? [4, 3] : []);
  pen.stroke(transformed(line, world));
  if (zoom >= ZOOM.cards) pen.fill(transformed(head, world));
  pen.globalAlpha = 1;
}

function transformed(path, matrix) {
  const result = new Path2D();
  result.addPath(path, matrix);
  return result;
}
