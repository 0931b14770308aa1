const BUYERS = 300;
const CART = [2, 3];
const REFRESH_MS = 1000;

const byId = id => document.getElementById(id);
const sales = [...document.querySelectorAll('.sale')];

async function call(method, url) {
  const response = await fetch(url, {method});
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.detail ?? `The shop answered ${response.status}.`);
  }
  return body;
}

const restock = id => call('PUT', `products/${id}/stock`);

function fill(list, rows) {
  list.replaceChildren(...rows.map(cells => {
    const row = document.createElement('li');
    for (const text of cells) {
      row.appendChild(document.createElement('span')).textContent = text;
    }
    return row;
  }));
}

async function refresh() {
  try {
    const [products, instances, reports] =
        await Promise.all(['products', 'instances', 'reports'].map(url => call('GET', url)));
    for (const sale of sales) {
      const product = products.find(each => each.id === Number(sale.dataset.product));
      sale.querySelector('.stock').textContent = product.stock;
      sale.querySelector('.sold').textContent = product.sold;
    }
    fill(byId('cart'), products.filter(each => CART.includes(each.id)).map(each => [each.name, `${each.stock} left`]));
    fill(byId('instances'), instances.map(each => [each.name, each.port ? `port ${each.port}` : '']));
    fill(byId('reports'), reports.map(each =>
        [`${new Date(each.madeAt).toLocaleTimeString()} by ${each.madeBy}`, `${each.sold} sold`]));
    byId('problem').hidden = true;
  } catch (error) {
    byId('problem').textContent = `The shop does not answer: ${error.message}`;
    byId('problem').hidden = false;
  }
}

/** Runs a button's action with its section's buttons disabled, and shows a failure in `output`. */
function onClick(button, output, action) {
  const buttons = button.closest('section').querySelectorAll('button');
  button.addEventListener('click', async () => {
    buttons.forEach(each => each.disabled = true);
    try {
      await action();
    } catch (error) {
      output.textContent = error.message;
    }
    await refresh();
    buttons.forEach(each => each.disabled = false);
  });
}

function resetCrowd(sale, text) {
  const dots = Array.from({length: BUYERS}, () => document.createElement('i'));
  sale.querySelector('.crowd').replaceChildren(...dots);
  judge(sale, '', text);
  return dots;
}

function judge(sale, mood, text) {
  const verdict = sale.querySelector('.verdict');
  verdict.className = `verdict ${mood}`;
  verdict.textContent = text;
}

/** Every buyer is a request from this browser to the shop that served the page. */
async function sendCrowd(sale) {
  const dots = resetCrowd(sale, 'Buying…');
  const {stock} = await call('GET', `products/${sale.dataset.product}`);
  let served = 0;
  let failed = 0;
  await Promise.all(dots.map(async dot => {
    const response = await fetch(sale.dataset.purchases, {method: 'POST'}).catch(() => null);
    if (response?.status === 201) {
      dot.className = ++served > stock ? 'oversold' : 'served';
    } else if (response?.status === 409) {
      dot.className = 'refused';
    } else {
      dot.className = 'failed';
      failed++;
    }
  }));
  const failures = failed ? ` ${failed} buyers got an error.` : '';
  if (served > stock) {
    judge(sale, 'bad', `Oversold by ${served - stock}: ${served} buyers paid for ${stock} tickets.${failures}`);
  } else if (stock === 0) {
    judge(sale, '', `Sold out already. Restock, and send them again.${failures}`);
  } else {
    judge(sale, 'good', `None oversold: ${served} buyers paid for ${stock} tickets.${failures}`);
  }
}

for (const sale of sales) {
  sale.append(byId('sale').content.cloneNode(true));
  const verdict = sale.querySelector('.verdict');
  const invitation = verdict.textContent;
  resetCrowd(sale, invitation);
  onClick(sale.querySelector('.send'), verdict, () => sendCrowd(sale));
  onClick(sale.querySelector('.restock'), verdict, () => {
    resetCrowd(sale, invitation);
    return restock(sale.dataset.product);
  });
}

onClick(byId('buy-cart'), byId('cart-result'), async () => {
  const bought = await call('POST', `cart/purchases?products=${CART}`);
  byId('cart-result').textContent = `Bought ${bought.length} products.`;
});
onClick(byId('restock-cart'), byId('cart-result'), () => {
  byId('cart-result').textContent = '';
  return Promise.all(CART.map(restock));
});

(async function keepFresh() {
  await refresh();
  setTimeout(keepFresh, REFRESH_MS);
})();
