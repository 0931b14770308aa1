// Requests to the shop that served the page. None waits for good.

/** The shop was silent, so a purchase may or may not have gone through. */
export class NoAnswer extends Error {}

/** The shop answered with an error. */
export class Refusal extends Error {

  constructor(status, detail) {
    super(detail ?? `The shop answered ${status}.`);
    this.status = status;
  }
}

async function call(method, url, timeoutMs) {
  let response, body;
  try {
    response = await fetch(url, {method, cache: 'no-store', signal: AbortSignal.timeout(timeoutMs)});
    body = await response.json();
  } catch {
    throw new NoAnswer('The shop did not answer.');
  }
  if (!response.ok) {
    throw new Refusal(response.status, body.detail);
  }
  return body;
}

export const read = url => call('GET', url, 3000);

export const buy = url => call('POST', url, 8000);

export const restock = id => call('PUT', `products/${id}/stock`, 8000);
