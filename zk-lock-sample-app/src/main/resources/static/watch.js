// Reads the shop's state again and again, tells the page's parts, and says so when it cannot.

import {read} from './api.js';

const PAUSE_MS = 300;

const listeners = [];
const problem = document.getElementById('problem');

/** `listener` gets the products, instances and reports, and `askedAt`: they are no older than that. */
export const onState = listener => listeners.push(listener);

export async function watch() {
  const askedAt = performance.now();
  const answers = await Promise.all(['products', 'instances', 'reports'].map(read)).catch(error => error);
  const failed = answers instanceof Error;
  const recovered = !failed && !problem.hidden;
  problem.hidden = !failed;
  document.querySelector('main').classList.toggle('stale', failed);
  if (failed) {
    problem.querySelector('span').textContent = answers.message;
  } else {
    const [products, instances, reports] = answers;
    listeners.forEach(listener => listener({products, instances, reports, askedAt, recovered}));
  }
  setTimeout(watch, PAUSE_MS);
}
