// A section's table. Its rows keep their identity through a refresh, and never slide under a hand that is about to click.

import {byId, element, identified, show} from './dom.js';
import {markCurrent} from './freshness.js';

/** `id` is what the row stands for. A cell is a node, a text, or a list of them. */
export function row(id, className, cells) {
  return identified(JSON.stringify(id), element('tr', className, ...cells.map(cell => element('td', '', ...[cell].flat()))));
}

export function showTable(id, {at, count, rows, whenEmpty}) {
  const section = byId(id);
  const table = section.querySelector('table');
  const body = table.tBodies[0] ?? table.createTBody();
  const arranged = arrange(body, numbered(rows));
  const heldBack = rows.length - arranged.filter(each => !each.classList.contains('gone')).length;
  show(body, arranged.length ? arranged : [emptyRow(table, whenEmpty)]);
  section.querySelector('.count').textContent = heldBack > 0 ? `${count}, not all shown while you point below` : count;
  markCurrent(section, at);
}

/** Tells apart rows that stand for alike things, such as two permits of one instance. */
function numbered(rows) {
  const seen = new Map();
  return rows.map(each => {
    const earlier = seen.get(each.dataset.id) ?? 0;
    seen.set(each.dataset.id, earlier + 1);
    return identified(`${each.dataset.id}${earlier}`, each);
  });
}

/** The rows to show. One that the pointer or the focus depends on stays where it is, struck out if it has gone. */
function arrange(body, rows) {
  const fresh = new Map(rows.map(each => [each.dataset.id, each]));
  const pointed = document.querySelector('tr:hover:has(.release)');
  const pinned = pointed ? [...body.rows].filter(each => isAtOrAbove(each, pointed)) : [];
  const arranged = pinned.map(old => fresh.get(old.dataset.id) ?? gone(old));
  if (pinned.length && !body.contains(pointed)) {
    return arranged;
  }
  pinned.forEach(old => fresh.delete(old.dataset.id));
  arranged.push(...fresh.values());
  const focused = [...body.rows].find(each => each.contains(document.activeElement));
  if (focused && !arranged.some(each => each.dataset.id === focused.dataset.id)) {
    arranged.splice(focused.sectionRowIndex, 0, gone(focused));
  }
  return arranged;
}

function isAtOrAbove(candidate, pointed) {
  const [a, b] = [candidate, pointed].map(each => each.getBoundingClientRect());
  return a.left === b.left && a.top <= b.top;
}

function gone(old) {
  old.classList.add('gone');
  old.querySelector('.pill')?.replaceChildren('gone');
  for (const release of old.querySelectorAll('.release')) {
    release.onclick = null;
    release.ariaDisabled = true;
  }
  return old;
}

function emptyRow(table, text) {
  const made = row('empty', 'empty', [text]);
  made.firstChild.colSpan = table.tHead.rows[0].cells.length;
  return made;
}
