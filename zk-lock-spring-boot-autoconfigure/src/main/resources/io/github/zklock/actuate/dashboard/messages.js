// Messages about what the operator did. They float over the page, so they are seen wherever it is scrolled to.

import {byId, notice} from './dom.js';

const READING_MS = {good: 5000, warn: 15_000, bad: 15_000};

/** One message, which stays until it is concluded and has had time to be read. */
export function beginMessage(text) {
  const shown = byId('messages').appendChild(notice('muted', text));
  const update = (mood, news) => {
    shown.className = `notice ${mood}`;
    shown.textContent = news;
  };
  return {
    update,
    conclude(mood, news) {
      update(mood, news);
      setTimeout(() => shown.remove(), READING_MS[mood]);
    },
  };
}
