// Keeps the element #live up to date, and sends its forms without leaving the page.
// The server has escaped all that it sends, and no script in parsed HTML runs.
"use strict";
document.documentElement.classList.add("scripted");

const FILES_AT_ONCE = 8, TOO_LARGE = "It is larger than the server takes.";
const byId = (id) => document.getElementById(id);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
let timer, lastAsked = 0, lastSent, focusedBefore;

// Changes only what differs, so that the focus, typed text and open details stay.
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeType !== Node.ELEMENT_NODE) return void (shown.nodeValue = fresh.nodeValue);
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "data-dropping" || value === shown.getAttribute(name)) continue;
    value === null ? shown.removeAttribute(name) : shown.setAttribute(name, value);
  }
  const key = (node) => [node.nodeName, node.id, node.getAttribute?.("action") ?? node.getAttribute?.("name")].join();
  const wanted = [...fresh.childNodes], left = new Map();
  for (const node of wanted) left.set(key(node), (left.get(key(node)) ?? 0) + 1);
  let at = shown.firstChild;
  const dropWhile = (condition) => {
    while (at && condition(at)) {
      const gone = at;
      at = at.nextSibling;
      gone.remove();
    }
  };
  for (const node of wanted) {
    // Text is cheap to make again, and must not hold up the element behind it.
    dropWhile((old) => key(old) !== key(node) && (old.nodeType !== Node.ELEMENT_NODE || !left.get(key(old))));
    left.set(key(node), left.get(key(node)) - 1);
    if (at && key(at) === key(node)) {
      morph(at, node);
      at = at.nextSibling;
    } else {
      shown.insertBefore(node, at);
    }
  }
  dropWhile(() => true);
}

// If what had the focus is gone, its row gets it, or else the next row.
function show(fresh) {
  const focused = document.activeElement, place = focused.closest("#live [tabindex='-1']");
  const heirs = [place, place?.nextElementSibling, place?.previousElementSibling, byId("live")];
  morph(byId("live"), fresh);
  if (!focused.isConnected) heirs.find((one) => one?.isConnected && one.hasAttribute("tabindex"))?.focus({ preventScroll: true });
}

async function refresh() {
  clearTimeout(timer);
  const asked = (lastAsked = performance.now());
  let page = null;
  try {
    const reply = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(30_000) });
    page = parse(await reply.text());
  } catch {
    // The notice below says so.
  }
  if (asked !== lastAsked) return;
  const fresh = page?.getElementById("live"), gone = byId("gone");
  const trouble = fresh ? "" : (page?.querySelector("#outcome")?.textContent.trim() ?? gone.dataset.text);
  if (gone.textContent !== trouble) gone.textContent = trouble;
  if (fresh) {
    show(fresh);
    document.title = page.title;
  }
  // A long list takes the server longer, and is asked for less often.
  const pause = Math.max(800, 5 * (performance.now() - asked)) * (fresh?.hasAttribute("data-over") ? 5 : 1);
  if (!document.hidden) timer = setTimeout(refresh, Math.min(pause, 20_000));
}

// A message that offers a choice borrows the focus.
function say(...parts) {
  const said = byId("said");
  if (said.parentElement.contains(document.activeElement)) focusedBefore?.focus({ preventScroll: true });
  said.replaceChildren(...parts);
  said.parentElement.hidden = !parts.length;
  focusedBefore = document.activeElement;
  if (said.querySelector("button")) byId("dismiss").focus();
}

// Returns what the server says of it, if anything.
async function post(action, data) {
  if (byId("token")) data.set("token", byId("token").value);
  lastSent = { action, data };
  try {
    const reply = await fetch(action, { method: "POST", body: data });
    const page = parse(await reply.text());
    if (reply.redirected && new URL(reply.url).pathname !== location.pathname) location.assign(reply.url);
    if (reply.status === 401) byId("token")?.focus();
    return page.getElementById("outcome") ?? (reply.ok ? null : `The server answered with the error ${reply.status}.`);
  } catch {
    return "The server did not answer, so this may not have been done.";
  }
}

async function send(action, data) {
  say(...(data.has("file") ? ["Reading the file…"] : []));
  const outcome = await post(action, data);
  await refresh();
  say(...(outcome ? [outcome] : []));
}

// A few at a time, which keeps each request under the server's limit and shows progress.
async function place(form, files) {
  const limit = Number(form.dataset.limit), unplaced = document.createElement("ul"), counts = { placed: 0, held: 0 };
  const refuse = (file, why) => unplaced.append(Object.assign(document.createElement("li"), { textContent: `${file.name}: ${why}` }));
  for (const file of files) if (file.size > limit) refuse(file, TOO_LARGE);
  const waiting = files.filter((file) => file.size <= limit);
  while (waiting.length) {
    say(`Reading the files: ${files.length - waiting.length} of ${files.length} done…`);
    const data = new FormData(), batch = [];
    for (let size = 0; waiting.length && batch.length < FILES_AT_ONCE && (size += waiting[0].size) <= limit; ) {
      batch.push(waiting.shift());
      data.append("file", batch.at(-1));
    }
    const outcome = await post(form.action, data);
    if (outcome?.dataset?.placed) {
      for (const name in counts) counts[name] += Number(outcome.dataset[name]);
      unplaced.append(...outcome.querySelectorAll("li"));
    } else {
      for (const file of batch) refuse(file, outcome?.textContent ?? outcome);
    }
    await refresh();
  }
  const held = counts.held ? ` The list had ${counts.held} already.` : "";
  say(`Placed ${counts.placed} of ${files.length}.${held}${unplaced.children.length ? " Not placed:" : ""}`, unplaced);
}

function sendFiles(form, files) {
  if (!files.length) return;
  if (form.dataset.limit) return place(form, files);
  // A browser that is still sending shows the server's refusal as a broken connection.
  if (files.reduce((size, file) => size + file.size, 0) > Number(byId("place")?.dataset.limit)) return say(TOO_LARGE);
  const data = new FormData(form);
  data.delete("file");
  for (const file of files) data.append("file", file);
  send(form.action, data);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || !form.closest("#live, #said")) return;
  event.preventDefault();
  if (!form.closest("#said")) return send(form.action, new FormData(form));
  lastSent.data.set("force", "true");
  send(lastSent.action, lastSent.data);
});

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  sendFiles(target.form, [...target.files]);
  target.value = "";
});

// One file on a row is for that citation. Any others are placed by their content.
function formForDrop(event) {
  const own = event.target.closest?.("[data-drop]")?.querySelector("form:has([type=file])");
  return own && (event.dataTransfer.items.length === 1 || own.querySelector("[multiple]")) ? own : byId("place");
}

async function documentsIn(entries) {
  const files = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
    if (entry.isDirectory) {
      // A reader gives a hundred entries at a time.
      const reader = entry.createReader(), next = () => new Promise((got) => reader.readEntries(got, () => got([])));
      for (let part; (part = await next()).length; ) files.push(...(await documentsIn(part)));
    } else if (/\.(pdf|ps|ps\.gz)$/i.test(entry.name)) {
      files.push(await new Promise((got) => entry.file(got, () => got(new File([], entry.name)))));
    }
  }
  return files;
}

function markDrop(form) {
  document.querySelector("[data-dropping]")?.removeAttribute("data-dropping");
  form?.closest("[data-drop]").setAttribute("data-dropping", "");
}

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  markDrop(formForDrop(event));
});
document.addEventListener("dragleave", () => markDrop(null));
document.addEventListener("drop", async (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  markDrop(null);
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const hasFolder = entries.some((entry) => entry.isDirectory), form = hasFolder ? byId("place") : formForDrop(event);
  if (!form) return say("Nothing on this page is waiting for a file.");
  const files = hasFolder ? await documentsIn(entries) : [...event.dataTransfer.files];
  files.length ? sendFiles(form, files) : say("There is no PDF in that folder.");
});

// Each filter is another page, and the token need not be typed on each.
document.addEventListener("input", ({ target }) => target.id === "token" && sessionStorage.setItem("token", target.value));
if (byId("token")) byId("token").value = sessionStorage.getItem("token") ?? "";

document.addEventListener("click", ({ target }) => target.id === "dismiss" && say());
document.addEventListener("keydown", ({ key }) => key === "Escape" && say());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
timer = setTimeout(refresh, 800);
