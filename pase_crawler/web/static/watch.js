// Reload the results until the search is over. The server has escaped them, and no script in parsed HTML runs.
async function watch() {
  const shown = document.getElementById("watched");
  if (["done", "failed"].includes(shown.dataset.state)) return;
  try {
    const reply = await fetch(location.pathname, { cache: "no-store" });
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("watched");
    if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
  } catch {
    // The server is away, and goes on with the search when it is back.
  }
  setTimeout(watch, 800);
}
watch();
