// Every page works without this. It adds live updates, copy buttons, an audio player, arrow keys in a grid,
// and a guard against double clicks.
"use strict";

function showCopyButtons() {
  for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;
}

// refresh replaces a live page's content when it has changed, keeping what the reader
// has opened and where their focus is. It asks less often while nothing happens.
async function refresh(shown, pause) {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const fresh = document.hidden || !getSelection().isCollapsed ? null : await fetchMain();
  if (!fresh || fresh.outerHTML === shown) return refresh(shown, Math.min(pause * 1.3, 10000));

  const html = fresh.outerHTML, focused = document.activeElement, focusable = "a, button, summary, input, select";
  const place = [...main.querySelectorAll(focusable)].indexOf(focused);
  for (const details of main.querySelectorAll("details[id][open]")) fresh.ownerDocument.getElementById(details.id)?.setAttribute("open", "");
  for (const form of main.querySelectorAll("form[method=get]")) fresh.querySelector("form[method=get]")?.replaceWith(form); // with what has been typed
  document.title = fresh.ownerDocument.title;
  main.replaceWith(fresh);
  fresh.querySelectorAll(focusable)[place]?.focus({ preventScroll: true });
  showCopyButtons();
  return refresh(html, 500);
}

async function fetchMain() {
  try {
    const reply = await fetch(location.href);
    if ([401, 403, 404].includes(reply.status)) location.reload(); // which says that the session or the access has ended
    return reply.ok ? mainOf(await reply.text()) : null;
  } catch {
    return null; // the server may be restarting
  }
}

const mainOf = (html) => new DOMParser().parseFromString(html, "text/html").querySelector("main");

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
});

// A form is sent once, until its reply has had time to come.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || form.matches("[data-audio]")) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 15000);
});

// After Back, a browser puts back what was last typed, which is not what the rows were filtered by.
addEventListener("pageshow", ({ persisted }) => {
  for (const form of persisted ? document.forms : []) {
    form.ariaBusy = null;
    if (form.method === "get") form.reset();
  }
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-audio]")) return;
  event.preventDefault();
  const button = form.querySelector("button"), status = form.querySelector("[role=status]");
  button.disabled = true;
  status.textContent = "Asking for it…";
  try {
    const reply = await fetch(form.action, { method: "POST" });
    if (!reply.ok) throw new Error(mainOf(await reply.text())?.querySelector("[role=alert]")?.textContent ?? reply.statusText);
    form.replaceWith(Object.assign(new Audio(URL.createObjectURL(await reply.blob())), { controls: true, autoplay: true }));
  } catch (error) {
    button.disabled = false;
    status.textContent = error.message;
  }
});

// steerGrid makes a grid one stop for Tab, moves in it by the arrow keys, and says what a cell is.
function steerGrid(grid) {
  const cells = [...grid.querySelectorAll("a")], readout = grid.parentElement.querySelector(".readout");
  const row = (cell) => cell.closest("tr").rowIndex, column = (cell) => cell.parentElement.cellIndex;
  for (const cell of cells) cell.tabIndex = -1;
  readout.hidden = false;
  for (const type of ["focusin", "mouseover"]) {
    grid.addEventListener(type, ({ target }) => (readout.textContent = target.closest("a")?.title ?? readout.textContent));
  }
  grid.addEventListener("keydown", (event) => {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    if (down === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (event.target === grid) return cells.findLast((cell) => row(cell) === row(cells[0]))?.focus();
    // Rows have holes, so the next cell is the nearest on that side.
    const rows = (cell) => row(cell) - row(event.target), columns = (cell) => column(cell) - column(event.target);
    const distance = (cell) => Math.abs(rows(cell)) * cells.length + Math.abs(columns(cell));
    cells.filter((cell) => (down ? rows(cell) * down > 0 : rows(cell) === 0 && columns(cell) * right > 0)).sort((a, b) => distance(a) - distance(b))[0]?.focus();
  });
}

history.replaceState(null, "", location.href); // so that reloading sends no form again
showCopyButtons();
document.querySelectorAll("[data-arrows]").forEach(steerGrid);
refresh(document.querySelector("main").outerHTML, 300);
