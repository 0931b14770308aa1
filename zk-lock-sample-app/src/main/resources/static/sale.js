// One sale: its counters, its crowd and its verdict.

import {buy, NoAnswer, read, restock} from './api.js';
import {onPress, say} from './controls.js';
import {verdict, wasRestocked} from './verdict.js';
import {onState} from './watch.js';

const BUYERS = 300;

/** A browser opens six connections to a host, and the counters would wait behind every buyer that has none. */
const AT_ONCE = 5;

export function setUpSale(section) {
  section.append(document.getElementById('sale').content.cloneNode(true));
  const part = selector => section.querySelector(selector);
  const id = Number(section.dataset.product);
  const output = part('.verdict');
  let crowd = null;

  function clear(text) {
    const dots = Array.from({length: BUYERS}, () => document.createElement('i'));
    part('.crowd').replaceChildren(...dots);
    crowd = null;
    say(output, '', text);
    return dots;
  }

  clear('');
  onPress(part('.send'), output, async () => {
    const waiting = clear('Buying…');
    crowd = {before: await read(`products/${id}`), waiting, served: [], failed: 0, endedAt: Infinity, judged: false};
    await send(crowd, section.dataset.purchases);
    say(output, '', 'No verdict until the shop gives its counts.');
  });
  onPress(part('.restock'), output, () => {
    clear('');
    return restock(id);
  });

  // The verdict follows the counts until the next restock, because another tab's crowd may still be buying.
  onState(({products, askedAt}) => {
    const product = products.find(each => each.id === id);
    part('.stock').textContent = product.stock;
    part('.sold').textContent = product.sold;
    if (crowd?.judged && wasRestocked(crowd, product)) {
      crowd = null;
    } else if (crowd && askedAt > crowd.endedAt) {
      crowd.judged = true;
      say(output, ...verdict(crowd, product));
    }
    if (crowd && product.restocks === crowd.before.restocks) {
      markOversold(crowd, product);
    }
  });
}

/** Every buyer is a request from this browser. Once the shop is silent, the rest go home. */
async function send(crowd, url) {
  let silent = false;
  await Promise.all(Array.from({length: AT_ONCE}, async () => {
    while (crowd.waiting.length && !silent) {
      const dot = crowd.waiting.shift();
      try {
        await buy(url);
        dot.className = 'served';
        crowd.served.push(dot);
      } catch (error) {
        silent ||= error instanceof NoAnswer;
        dot.className = error.status === 409 ? 'refused' : 'failed';
        crowd.failed += error.status === 409 ? 0 : 1;
      }
    }
  }));
  crowd.endedAt = performance.now();
}

function markOversold({before, served}, {offered, sold}) {
  const tooMany = sold - Math.max(offered, before.sold);
  served.forEach((dot, index) => dot.className = index >= served.length - tooMany ? 'oversold' : 'served');
}
