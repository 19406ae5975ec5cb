"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = document.getElementById("search");

const items = all(".item:not(.item .item)");
const texts = new Map();
function textOf(item) {
  if (!texts.has(item)) {
    const copy = item.cloneNode(true);
    all("[data-unsearched], .inside a, button", copy).forEach((part) => part.remove());
    texts.set(item, copy.textContent.toLowerCase());
  }
  return texts.get(item);
}

let openedBySearch = [];
function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const searching = words.length > 0;
  for (const item of items) {
    item.hidden = searching && !words.every((word) => textOf(item).includes(word));
  }
  openedBySearch.forEach((group) => (group.open = false));
  openedBySearch = [];
  for (const part of all(".group, section, .hero")) {
    part.hidden = searching && !part.querySelector(".item:not([hidden], .item .item)");
    if (searching && part.open === false && !part.hidden) {
      part.open = true;
      openedBySearch.push(part);
    }
  }
  const count = items.filter((item) => !item.hidden).length;
  document.getElementById("matches").textContent = searching ? `${count} ${count === 1 ? "match" : "matches"}` : "";
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    search.value = "";
    filter();
  }
  for (let part = target; part; part = part.parentElement) {
    if (part.open === false) part.open = true;
  }
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus({ preventScroll: true });
}

function switchTheme() {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
}

function addCopyButton(command) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    const pre = command.querySelector("pre");
    getSelection().selectAllChildren(pre);
    await navigator.clipboard?.writeText(pre.textContent);
  });
  command.append(button);
}

document.querySelector(".tools").hidden = false;
document.getElementById("theme").addEventListener("click", switchTheme);
all(".command").forEach(addCopyButton);
search.addEventListener("input", filter);
addEventListener("hashchange", reveal);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape" && search.value) {
    search.value = "";
    filter();
  }
});
reveal();
