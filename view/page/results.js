// Outcomes and findings: an exploration's coverage, and the schedule that leads to each.

const COVERAGE_TONES = {'complete': 'passed', 'cut short': 'failed'};

// resultsOf lists an exploration's findings and outcomes, or the ends of a proof as its outcomes.
function resultsOf(graph) {
  const {exploration, outcomes} = graph.proof;
  const results = exploration?.results ?? outcomes.nodes.map((node, i) => ({kind: 'outcome', number: i + 1, node}));
  for (const result of results) {
    Object.assign(result, {name: `${result.kind} ${result.number}`, node: graph.byID.get(result.node)});
    if (exploration) result.node?.results.push(result);
  }
  return results;
}

function resultLink(result) {
  return result.node ? el('button', {className: 'link', onclick: () => choose(result.node, result)}, result.name) : result.name;
}

function explorationButtons(graph) {
  const {coverage, reasons, assumptions, states, runs} = graph.proof.exploration;
  const findings = graph.results.filter(result => result.kind === 'finding');
  const items = (title, lines) => lines && el('section', {}, el('h3', {}, title), el('ul', {className: 'items'}, lines.map(line => el('li', {}, line))));
  const size = [states && count(states, 'state'), runs && count(runs, 'run')].filter(Boolean).join(', ');
  const meaning = coverage === 'complete' ? 'Every schedule within its assumptions was covered.' : 'There may be outcomes and findings that are not here.';
  return [
    el('button', {className: 'coverage pill ' + (COVERAGE_TONES[coverage] ?? 'pending'), title: 'How much was explored', onclick: () =>
      showSheet('Exploration: ' + coverage, el('p', {}, meaning, size && ` It has ${size}.`), items('Why', reasons), items('Assumptions', assumptions))}, coverage),
    findings.length > 0 && el('button', {className: 'findings pill failed', title: 'List the findings', onclick: () =>
      showSheet(count(findings.length, 'finding'), table('findings', ['', 'Problem', 'Message'],
        findings.map(finding => [resultLink(finding), finding.problem, el('pre', {}, finding.message)])))}, count(findings.length, 'finding')),
  ];
}

// pathOf returns the arrows that a result's schedule takes, with those of its cycle.
function pathOf(result) {
  const {node} = result;
  return result.path ??= [
    ...closestPath(node.graph.nodes[0], node, result.schedule ?? []),
    ...(result.cycle ? closestPath(node, node, result.cycle) : []),
  ];
}

// closestPath finds the path whose rules stray least from the steps. A step that
// changes nothing has no arrow, and of two steps with one effect only one has.
function closestPath(from, to, steps) {
  const byCost = [[{node: from, done: 0}]], seen = new Set();
  const add = (cost, way) => (byCost[cost] ??= []).push(way);
  for (let cost = 0; cost < byCost.length; cost++) {
    for (const way of byCost[cost] ?? []) {
      const {node, done} = way, key = `${node.id} ${done}`;
      if (node === to && done === steps.length) {
        const arrows = [];
        for (let at = way; at; at = at.before) if (at.arrow) arrows.push(at.arrow);
        return arrows.reverse();
      }
      if (seen.has(key)) continue;
      seen.add(key);
      if (done < steps.length) add(cost + 1, {node, done: done + 1, before: way});
      for (const arrow of node.arrows) {
        let next = done, strays = 0;
        for (const rule of arrow.kind === 'edge' ? texts(arrow.cases[0].rules) : []) {
          const found = steps.indexOf(rule, next);
          strays += found < 0 ? 1 : found - next;
          if (found >= 0) next = found + 1;
        }
        add(cost + strays, {node: arrow.to, done: next, arrow, before: way});
      }
    }
  }
  return [];
}

// resultViews shows the findings at a node, and the schedule of the chosen result.
function resultViews(node) {
  const stepList = (steps, start) => {
    const arrows = pathOf(chosen).filter(arrow => arrow.kind === 'edge');
    let at = 0;
    return el('ol', {className: 'schedule', start}, steps.map(step => {
      const found = arrows.findIndex((arrow, i) => i >= at && texts(arrow.cases[0].rules).includes(step));
      if (found < 0) return el('li', {}, step);
      at = found + (arrows[found].cases[0].depth === 1);
      return el('li', {}, el('button', {className: 'link', onclick: () => choose(arrows[found].to, chosen)}, step));
    }));
  };
  const shown = chosen && node.graph.proof.exploration && !node.results.includes(chosen) ? [chosen, ...node.results] : node.results;
  return shown.map(result => {
    const schedule = result === chosen && (result.schedule ?? pathOf(result).filter(arrow => arrow.kind === 'edge').flatMap(arrow => texts(arrow.cases[0].rules)));
    return el('section', {className: 'result ' + result.kind},
      el('h3', {}, resultLink(result), result.problem && ': ' + result.problem),
      result.message && el('pre', {className: 'message'}, result.message),
      schedule && [schedule.length ? stepList(schedule, 1) : el('p', {}, 'No step is needed.'),
        result.cycle && [el('p', {}, 'Then, for ever:'), stepList(result.cycle, schedule.length + 1)]]);
  });
}
