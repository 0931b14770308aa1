// The header: whether the page can be believed, and if not, why.

import {byId} from './dom.js';
import {duration} from './format.js';
import {markAllStale} from './freshness.js';

/** Writes only changes, because a screen reader repeats whatever is written here. */
function say(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}

function showState(mood, label, trouble = '') {
  byId('connection').className = `pill ${mood}`;
  say('connection', label);
  say('trouble', trouble);
}

export function showConnection({connection: {up, details}, unanswered}) {
  say('session', `session ${details.session}, timeout ${duration(details.sessionTimeoutMillis)}`);
  if (details.refusal) {
    showState('bad', 'Refused', `ZooKeeper turns this instance away: ${details.refusal}`);
  } else if (!up) {
    const holds = details.leaseValid ? 'Its holds are lost unless it is back soon.' : 'It holds no key any more.';
    showState('bad', 'Disconnected', `This instance cannot reach ZooKeeper, and can take no lock. ${holds}`);
  } else if (unanswered) {
    showState('bad', 'No report', `The cluster's keys cannot be read. ${unanswered}`);
  } else {
    showState('good', 'Connected');
  }
}

export function showNoAnswer(reason) {
  markAllStale();
  showState('bad', 'No answer', reason);
}

export function showPaused() {
  markAllStale();
  showState('muted', 'Paused');
}
