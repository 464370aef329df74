// Shows terms. A long one is cut, and is still copied whole.

const data = JSON.parse(document.getElementById('data').textContent);
// A text may be a list of earlier ones.
data.texts.forEach((text, i) => { if (Array.isArray(text)) data.texts[i] = text.reduce((joined, ref) => joined + data.texts[ref], ''); });

const LONG_TEXT = 160;

// el makes an element. Its children are nodes or plain text, never markup.
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

function count(n, noun, plural = noun + 's') { return `${n.toLocaleString('en')} ${n === 1 ? noun : plural}`; }

function texts(refs) { return (refs ?? []).map(ref => data.texts[ref]); }

function leafText(ref) { return typeof data.values[ref] === 'number' ? data.texts[data.values[ref]] : undefined; }

// differing returns the stretches of a text, as [start, end], in which it differs from its peers.
function differing(text, peers) {
  peers = peers.filter(peer => peer !== undefined && peer !== text);
  if (!peers.length) return [];
  if (/^…?(0x)?[0-9a-f…]{16,}$/.test(text) && peers.every(peer => peer.length === text.length)) { // bytes, digit by digit
    const flags = text.split('').map((digit, i) => peers.some(peer => peer[i] !== digit) ? 'x' : ' ').join('');
    return [...flags.matchAll(/x+/g)].map(run => [run.index, run.index + run[0].length]);
  }
  if (peers.length > 1) { // many values differ in many places: mark the words that some lack
    const vocabularies = peers.map(peer => new Set(peer.match(/\w+/g)));
    const rare = [...text.matchAll(/\w+/g)].filter(([word]) => vocabularies.some(words => !words.has(word)));
    if (rare.length && text.length < 10 * LONG_TEXT) return rare.map(word => [word.index, word.index + word[0].length]);
  }
  const most = peers.reduce((least, peer) => Math.min(least, peer.length), text.length), inWord = i => /\w\w/.test(text.substr(i - 1, 2));
  let start = 0, end = 0;
  while (start < most && peers.every(peer => text[start] === peer[start])) start++;
  while (end < most - start && peers.every(peer => text.at(-1 - end) === peer.at(-1 - end))) end++;
  for (let i = 0; i < 20 && start > 0 && inWord(start); i++) start--;
  for (let i = 0; i < 20 && end > 0 && inWord(text.length - end); i++) end--;
  return start + end === 0 ? [] : [[start, text.length - end]];
}

function marked(text, stretches, from = 0, to = text.length) {
  const parts = [];
  for (const [start, end] of stretches) {
    if (end <= from || start >= to) continue;
    parts.push(text.slice(from, Math.max(from, start)), el('mark', {}, text.slice(Math.max(from, start), Math.min(to, end))));
    from = Math.min(to, end);
  }
  return [...parts, text.slice(from, to)];
}

// code shows a text with some stretches marked. Of a long one it shows the first of those.
function code(text, stretches = []) {
  if (text.length <= LONG_TEXT) return el('code', {}, marked(text, stretches));
  const start = stretches[0]?.[0] ?? 0, from = start > LONG_TEXT / 2 ? start - 24 : 0, to = from + LONG_TEXT;
  return cutCode(text, [from > 0 && '…', marked(text, stretches, from, to), to < text.length && '…'], () => marked(text, stretches));
}

const wholeTexts = new WeakMap();

// cutCode shows a part of a text, and the whole on a click. The button's label is
// drawn by the style sheet, so that it is never copied.
function cutCode(text, shown, whole) {
  const label = `all ${count(text.length, 'character')}`;
  const element = el('code', {className: 'cut'}, shown, el('button', {className: 'more', ariaLabel: label, onclick: () => {
    element.className = '';
    element.replaceChildren(...whole());
  }}));
  wholeTexts.set(element, text);
  return element;
}

// conjunction shows conditions in a line, or one below the other.
function conjunction(className, refs) {
  return refs && el('div', {className}, texts(refs).map((text, i) => [el('span', {}, i > 0 && el('span', {className: 'and'}, '#And '), code(text)), ' ']));
}

document.addEventListener('copy', event => {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0).cloneRange();
  const cut = [...document.querySelectorAll('code.cut')].filter(element => range.intersectsNode(element));
  const isFragment = cut.length === 1 && cut[0].contains(range.commonAncestorContainer) &&
    range.toString().length < cut[0].textContent.replace(/^…|…$/g, '').length && !range.toString().includes('…');
  if (!cut.length || isFragment) return;
  if (cut[0].contains(range.startContainer)) range.setStartBefore(cut[0]);
  if (cut.at(-1).contains(range.endContainer)) range.setEndAfter(cut.at(-1));
  const copy = el('div', {}, range.cloneContents());
  copy.querySelectorAll('code.cut').forEach((element, i) => element.replaceChildren(wholeTexts.get(cut[i])));
  document.body.append(copy); // innerText breaks lines only in what is laid out
  event.clipboardData.setData('text/plain', copy.innerText.trim());
  copy.remove();
  event.preventDefault();
});
