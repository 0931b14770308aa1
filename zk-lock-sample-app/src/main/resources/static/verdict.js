// Whether a product was oversold. The shop's own counts decide, since only they include other tabs' buyers, and buyers
// whose answer was lost.

/** A shop that restarts with its database in memory is restocked too, and then has sold too few. */
export const wasRestocked = (crowd, product) =>
    product.restocks !== crowd.before.restocks || product.sold < crowd.before.sold + crowd.served.length;

/** The mood and the text, for a crowd that has ended. */
export function verdict(crowd, product) {
  if (wasRestocked(crowd, product)) {
    return ['', 'No verdict: the tickets were restocked while this crowd was buying. Send it again.'];
  }
  const {offered, sold, stock} = product;
  const facts = `${sold} buyers paid for ${offered} tickets.${aboutThe(crowd, sold)}`;
  if (sold > offered) {
    return ['bad', `Oversold by ${sold - offered}: ${facts}`];
  }
  if (sold + stock > offered) {
    return ['bad', `Not oversold yet, but ${stock} are still on sale: ${facts}`];
  }
  if (crowd.before.stock === 0) {
    return ['', 'Sold out already. Restock, and send them again.'];
  }
  return ['good', `None oversold: ${facts}`];
}

const aboutThe = ({served, failed, waiting}, sold) => [
  served.length === sold ? '' : ` This crowd got ${served.length}.`,
  failed ? ` ${failed} got an error or no answer.` : '',
  waiting.length ? ` ${waiting.length} went home.` : '',
].join('');
