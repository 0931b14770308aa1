// The view's state lives in the page's address, so that a reload or a shared link shows the same.

export const recall = name => new URLSearchParams(location.search).get(name) ?? '';

export function remember(name, value) {
  const address = new URL(location);
  if (value) {
    address.searchParams.set(name, value);
  } else {
    address.searchParams.delete(name);
  }
  history.replaceState(null, '', address);
}
