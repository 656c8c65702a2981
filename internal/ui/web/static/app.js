// Every page works without this. It adds live updates, copy buttons, an audio player and arrow keys in a grid.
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

  const html = fresh.outerHTML, focused = document.activeElement;
  const place = [...main.querySelectorAll("a, button, summary")].indexOf(focused);
  for (const details of main.querySelectorAll("details[id][open]")) fresh.ownerDocument.getElementById(details.id)?.setAttribute("open", "");
  document.title = fresh.ownerDocument.title;
  main.replaceWith(fresh);
  fresh.querySelectorAll("a, button, summary")[place]?.focus({ preventScroll: true });
  showCopyButtons();
  return refresh(html, 500);
}

async function fetchMain() {
  try {
    const reply = await fetch(location.href);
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
