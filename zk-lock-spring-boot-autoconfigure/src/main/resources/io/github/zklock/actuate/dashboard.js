// Everything that comes from the endpoint enters the page through element(), as text.

const REFRESH_MS = 2000;
const ENDPOINT = location.origin + location.pathname.replace(/\/dashboard$/, '');

const byId = id => document.getElementById(id);

let report = null;
let openPath = null;
let releaseResult = null;
let latestRefresh = 0;
let timer;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const span = (className, text) => element('span', className, text);
const notice = (mood, text) => element('p', `notice ${mood}`, text);
const row = (className, cells) => element('tr', className, ...cells.map(cell => element('td', '', ...[cell].flat())));

function button(className, text, action) {
  const made = element('button', className, text);
  made.onclick = action;
  return made;
}

function nodeLink(text, path) {
  const link = button('text', text, () => openNode(path));
  link.title = path;
  return link;
}

/** Changes only what differs, so that a refresh keeps the focus, the selection and the scroll position. */
function show(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(child);
    } else if (old.isEqualNode(child)) {
      return;
    } else if (old.nodeName !== 'BUTTON' && old.cloneNode().isEqualNode(child.cloneNode())) {
      show(old, [...child.childNodes]);
    } else {
      old.replaceWith(child);
    }
  });
  [...parent.childNodes].slice(children.length).forEach(old => old.remove());
}

async function ask(view, parameters, options = {}) {
  const response = await fetch(`${ENDPOINT}${view}?${new URLSearchParams(parameters)}`, {
    ...options,
    headers: {Accept: 'application/json'},
    signal: AbortSignal.timeout(15_000),
  });
  if (response.status === 401 || response.status === 403 || response.redirected) {
    throw new Error('The application refused: its login, or its CSRF protection, does not allow this request.');
  }
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.message ?? `The endpoint answered ${response.status}.`);
  }
  return body;
}

function duration(millis) {
  const seconds = Math.max(0, millis) / 1000;
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([each]) => seconds >= 2 * each) ?? [1, 's'];
  return `${seconds < 10 ? seconds.toFixed(1) : Math.floor(seconds / size)} ${unit}`;
}

const age = since => span('short', since ? duration(new Date(report.at) - new Date(since)) : '');

function state(holding, label, kind) {
  const how = kind === 'exclusive' ? '' : kind.replace(/^one of (\d+) permits$/, '1 of $1');
  return element('span', 'short', span(`pill ${holding ? 'good' : 'warn'}`, label), ' ', span('muted', how));
}

function ownerName({owner, session}) {
  if (!owner.address) {
    return `session ${session}`;
  }
  const where = owner.port ? `${owner.address}:${owner.port}` : owner.address;
  return owner.application ? `${owner.application} at ${where}` : where;
}

function queueRows(queue, holds, waits) {
  return [...queue.holders, ...queue.waiters].map((place, index) => {
    const holding = index < queue.holders.length;
    return row(index ? 'continued' : '', [
      index ? '' : nodeLink(queue.key, queue.path),
      state(holding, holding ? holds : waits, place.kind),
      nodeLink(ownerName(place), place.path),
      age(place.since),
      span('mono muted', holding ? place.token : ''),
      holding && report.releaseAllowed ? releaseButton(queue, place) : '',
    ]);
  });
}

function releaseButton(queue, place) {
  const made = button('bad', 'Release', async () => {
    if (confirm(`Take "${queue.key}" from ${ownerName(place)}?\n\nThis deletes ${place.path}. The holder is told, `
        + 'but its code is not stopped, and the next in line starts at once.')) {
      releaseResult = await ask('', {path: place.path}, {method: 'DELETE'})
          .then(body => ['good', body.message], error => ['bad', `Not released. ${error.message}`]);
      await refresh();
    }
  });
  // The title makes the buttons of different nodes differ, so that show() never keeps one for another node.
  made.title = `Delete ${place.path}`;
  return made;
}

function showTable(id, entries, toRows, whenEmpty) {
  const table = byId(id);
  const nothing = row('muted', [whenEmpty]);
  nothing.firstChild.colSpan = table.tHead.rows[0].cells.length;
  table.parentElement.querySelector('.count').textContent = entries.length;
  show(table.tBodies[0], entries.length ? entries.flatMap(toRows) : [nothing]);
}

function showStatus(mood, text, notices) {
  byId('connection').className = `pill ${mood}`;
  byId('connection').textContent = text;
  show(byId('notices'), releaseResult ? [notice(...releaseResult), ...notices] : notices);
}

function showReport() {
  const {up, details} = report.connection;
  const trouble = details.refusal ?? (details.connected ? 'No valid lease' : 'Disconnected');
  showStatus(up ? 'good' : 'bad', up ? 'Connected' : trouble, report.leftOut.map(text => notice('warn', text)));
  byId('session').textContent = `session ${details.session}, timeout ${duration(details.sessionTimeoutMillis)}`;
  show(byId('roots'), report.roots.map(root => nodeLink(root, root)));

  showTable('keys', report.keys, queue => queueRows(queue, 'holds', 'waits'), 'No held key to show.');
  showTable('leaders', report.leaders, queue => queueRows(queue, 'leads', 'stands'), 'No leader to show.');
  showTable('local', report.local, call => row('', [
    span('text', call.key),
    state(call.holding, call.holding ? 'holds' : 'waits', call.kind),
    span(call.thread ? 'text' : 'muted', call.thread ?? 'asynchronous'),
    span('short', duration(call.ageMillis)),
  ]), 'No call holds or waits.');
  showTable('instances', report.instances, instance => row('', [
    [nodeLink(instance.name, `${report.roots[1]}/${instance.name}`),
      span('muted short', instance.name === report.self ? ' (this)' : '')],
    span('text', `${instance.application ?? ''}${instance.port ? `:${instance.port}` : ''}`),
    age(instance.startedAt),
  ]), 'No instance to show.');
}

function breadcrumbs(path) {
  const root = report.roots.find(each => `${path}/`.startsWith(`${each}/`));
  const names = path.slice(root.length).split('/').slice(1);
  return element('div', 'text', nodeLink(root, root),
      ...names.flatMap((name, index) => ['/', nodeLink(name, [root, ...names.slice(0, index + 1)].join('/'))]));
}

async function showNode() {
  const path = openPath ??= report.roots[0];
  const parts = await ask('/znode', {path}).then(node => [
    element('pre', node.data ? 'text' : 'muted', node.data || 'no data'),
    element('dl', '', ...Object.entries(node.stat)
        .flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)])),
    element('ul', '', ...node.children.map(name => element('li', '', nodeLink(name, `${path}/${name}`)))),
    ...node.leftOut.map(text => notice('warn', text)),
  ], error => [notice('warn', error.message)]);
  if (path === openPath) {
    show(byId('znode'), [breadcrumbs(path), ...parts]);
  }
}

function openNode(path) {
  openPath = path;
  byId('znode').scrollIntoView({block: 'nearest'});
  return showNode();
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++latestRefresh;
  const answer = await ask('', {prefix: byId('prefix').value}).catch(error => error);
  if (mine !== latestRefresh) {
    return;
  }
  const failed = answer instanceof Error;
  document.querySelector('main').classList.toggle('stale', failed);
  if (failed) {
    showStatus('bad', 'No answer', [notice('bad', `What is shown may be out of date. ${answer.message}`)]);
  } else {
    report = answer;
    showReport();
    await showNode();
  }
  if (mine === latestRefresh) {
    timer = setTimeout(refreshIfWatched, REFRESH_MS);
  }
}

function refreshIfWatched() {
  if (byId('live').checked && !document.hidden) {
    refresh();
  }
}

byId('prefix').addEventListener('input', () => {
  clearTimeout(timer);
  latestRefresh++;
  timer = setTimeout(refresh, 250);
});
byId('live').addEventListener('change', refreshIfWatched);
document.addEventListener('visibilitychange', refreshIfWatched);
refresh();
