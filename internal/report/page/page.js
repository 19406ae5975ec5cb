"use strict";
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A sandboxed frame has no storage; the theme then lasts until the page is left.
function storedTheme(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
  storedTheme((store) => store.setItem("ocsnap-theme", root.dataset.theme));
}

function addCopyButton(command) {
  const pre = command.querySelector("pre");
  const button = make("button", { type: "button", textContent: "Copy", ariaLive: "polite" });
  let timer;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(pre.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(pre);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = "Copy"), 2500);
  });
  command.append(button);
}

// A first letter matches thousands of rows, which would take seconds to lay out.
const mostUnfolded = 200;

// Search shows the entries that hold every word, and counts them wherever a total stood.
function searchOf(input) {
  const entries = all(".item:not(.item .item), section > dl:not([class]), .terms > div");
  const texts = new Map();
  function textOf(entry) {
    if (!texts.has(entry)) {
      const copy = entry.cloneNode(true);
      all("[data-unsearched], .permalink, button", copy).forEach((part) => part.remove());
      all("*", copy).forEach((part) => part.matches(".term, wbr") || part.after(" "));
      texts.set(entry, copy.textContent.toLowerCase());
    }
    return texts.get(entry);
  }
  const holders = all(".group:not(.item .group), section:not(.item section), .hero").map((part) => {
    const link = all("nav a").find((a) => a.hash === "#" + part.id);
    const count = (link ?? part.querySelector(":scope > summary"))?.appendChild(make("span", { className: "found", hidden: true }));
    return { part, link, count, own: entries.filter((entry) => part.contains(entry)) };
  });
  const opened = new Set();

  function show(query) {
    input.value = query;
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const searching = root.classList.toggle("searching", words.length > 0);
    for (const entry of entries) entry.hidden = !words.every((word) => textOf(entry).includes(word));
    opened.forEach((group) => (group.open = false));
    opened.clear();
    const total = entries.filter((entry) => !entry.hidden).length;
    for (const { part, link, count, own } of holders) {
      const found = own.filter((entry) => !entry.hidden).length;
      part.hidden = searching && found === 0;
      if (count) Object.assign(count, { hidden: !searching, textContent: searching ? (link ? ` ${found}` : `${found} of ${own.length}`) : "" });
      if (searching && found > 0 && total <= mostUnfolded && part.open === false) opened.add(Object.assign(part, { open: true }));
    }
    const said = total === 0 ? "No match. Esc shows everything again." : `${total} ${total === 1 ? "match" : "matches"}`;
    document.getElementById("matches").textContent = searching ? said : "";
  }
  return { show, first: () => entries.find((entry) => !entry.hidden) };
}

function start() {
  const input = document.getElementById("search");
  const header = document.querySelector("header");
  const search = searchOf(input);
  const folds = all("details");
  all(".command").forEach(addCopyButton);
  const links = all("a[href]");

  function goTo(target) {
    for (let part = target; part; part = part.parentElement) {
      if (part.open === false) part.open = true;
    }
    root.style.setProperty("--header", `${header.offsetHeight}px`);
    const handle = target.querySelector(":scope > summary") ?? target;
    if (handle.tabIndex < 0) handle.tabIndex = -1;
    handle.focus({ preventScroll: true });
    target.scrollIntoView();
  }

  // Each history entry has its search and, once a link has led away, the place to come back to.
  const remember = (place) => history.replaceState({ query: input.value, place }, "");
  const here = (link) => ({ open: folds.map((fold) => fold.open), top: scrollY, link: links.indexOf(link) });
  function returnTo({ open, top, link }) {
    folds.forEach((fold, i) => (fold.open = open[i]));
    links[link]?.focus({ preventScroll: true });
    scrollTo(0, top);
  }

  let at;
  function arrive() {
    at = location.hash;
    const { state } = history;
    const target = document.getElementById(location.hash.slice(1));
    if (state) search.show(state.query);
    else if (target?.closest("[hidden]")) search.show("");
    if (state?.place?.open.length === folds.length) returnTo(state.place);
    else if (target && !target.closest("[hidden]")) goTo(target);
    remember();
  }

  function beginSearch() {
    input.focus({ preventScroll: true });
    input.select();
  }

  let beforeSearch;
  function type(query) {
    if (!root.classList.contains("searching")) beforeSearch = here();
    search.show(query);
    if (root.classList.contains("searching")) scrollTo(0, 0);
    else if (beforeSearch) returnTo(beforeSearch);
    remember();
  }

  // Leaving a search keeps the reader at the entry they had reached, or else where they began.
  function escape() {
    if (!input.value) return input.blur();
    const reached = document.activeElement.closest(".item, .group, .terms > div");
    const open = reached?.open;
    type("");
    if (reached) goTo(reached);
    if (open === false) reached.open = false;
  }

  input.addEventListener("input", () => type(input.value));
  document.getElementById("theme").addEventListener("click", switchTheme);
  // The browser moves the focus between these two events, so the later one is used where both come.
  addEventListener("popstate", () => location.hash === at && arrive());
  addEventListener("hashchange", arrive);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    remember(here(link));
    // The browser would not add an entry for the address that it is at.
    if (link.hash === location.hash) {
      event.preventDefault();
      history.pushState(null, "");
      arrive();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.key === "/" && event.target !== input) beginSearch();
    else if (event.key === "Enter" && event.target === input && input.value && search.first()) goTo(search.first());
    else if (event.key === "Escape") escape();
    else return;
    event.preventDefault();
  });
  document.querySelector(".tools").hidden = false;
  new ResizeObserver(() => root.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
  arrive();
}

root.dataset.theme = storedTheme((store) => store.getItem("ocsnap-theme")) ?? "";
addEventListener("DOMContentLoaded", start);
