import {buy, restock} from './api.js';
import {onPress, say} from './controls.js';
import {setUpSale} from './sale.js';
import {onState, watch} from './watch.js';

const CART = [2, 3];

const byId = id => document.getElementById(id);

function fill(list, rows) {
  list.replaceChildren(...rows.map(cells => {
    const row = document.createElement('li');
    for (const text of cells) {
      row.appendChild(document.createElement('span')).textContent = text;
    }
    return row;
  }));
}

document.querySelectorAll('.sale').forEach(setUpSale);

onPress(byId('buy-cart'), byId('cart-result'), async () => {
  say(byId('cart-result'), '', 'Buying…');
  const bought = await buy(`cart/purchases?products=${CART}`);
  say(byId('cart-result'), 'good', `Bought ${bought.length} products.`);
});
onPress(byId('restock-cart'), byId('cart-result'), () => {
  say(byId('cart-result'), '', '');
  return Promise.all(CART.map(restock));
});

onState(({products, instances, reports}) => {
  fill(byId('cart'), products.filter(each => CART.includes(each.id)).map(each => [each.name, `${each.stock} left`]));
  fill(byId('instances'), instances.map(each => [each.name, each.port ? `port ${each.port}` : '']));
  fill(byId('reports'), reports.map(each =>
      [`${new Date(each.madeAt).toLocaleTimeString()} by ${each.madeBy}`, `${each.sold} sold`]));
});
watch();
