"use strict";
// Everything is already on the page. This only chooses what is in view. In a story,
// `data-at` shows an element at the steps that it lists, and `data-lit` lights it there.

const listed = (steps, step) => steps.split(" ").includes(String(step));
let latest = null;

function show(player, wanted) {
  const last = Number(player.dataset.steps);
  const step = Math.min(Math.max(wanted, 1), last);
  player.dataset.step = step;
  for (const each of player.querySelectorAll("[data-at]")) {
    each.classList.toggle("off", !listed(each.dataset.at, step));
  }
  for (const each of player.querySelectorAll("[data-lit]")) {
    each.classList.toggle("lit", listed(each.dataset.lit, step));
  }
  for (const each of player.querySelectorAll("[data-from]")) {
    each.classList.toggle("ahead", Number(each.dataset.from) > step);
  }
  for (const each of player.querySelectorAll(".steps button")) {
    each.ariaCurrent = Number(each.dataset.go) === step ? "step" : null;
  }
  player.querySelector("[data-by='-1']").ariaDisabled = step === 1;
  player.querySelector("[data-by='1']").ariaDisabled = step === last;
  player.querySelector("output").value = `Step ${step} of ${last}`;
  for (const each of player.querySelectorAll(".steps > .lit, .cursor:not(.off)")) {
    reveal(each, each.closest(".steps, .scrolls"));
  }
  player.querySelectorAll(".diagram > .scrolls").forEach(revealMark);
}

// Of a diagram that is wider than its pane, show the mark that matters most.
function revealMark(pane) {
  const kinds = [".mark:is(.is-open, .is-dead_lettered, .is-error, .is-warning)", ".mark:has(.pill)", ".mark:has(.token)"];
  const mark = kinds.map((kind) => pane.querySelector(`${kind}:not(.off)`)).find(Boolean);
  if (mark) reveal(mark, pane);
}

// Scrolls the pane alone: scrollIntoView would move the page as well.
function reveal(element, pane) {
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.right > outer.right || inner.left < outer.left) {
    pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
  }
  pane.scrollTop += Math.min(Math.max(inner.bottom + 30 - outer.bottom, 0), inner.top - 6 - outer.top);
}

function go(player, step) {
  latest = player;
  show(player, step);
  history.replaceState(null, "", `#${player.id}-${player.dataset.step}`);
}

// On the lifecycles' page, an edge chooses the panel that stands beside its diagram.
function choose(panel) {
  const explorer = panel.closest(".explorer");
  for (const each of explorer.querySelectorAll(".panel")) each.hidden = each !== panel;
  for (const each of explorer.querySelectorAll("a.edge")) {
    each.classList.toggle("lit", each.getAttribute("href") === `#${panel.id}`);
  }
}

function follow() {
  // A step has no id of its own, or the browser would scroll the story's title out of view.
  const [, name, step] = location.hash.match(/^#(.*step)-(\d+)$/) ?? [];
  const target = document.getElementById(name ?? location.hash.slice(1));
  const chapter = target?.closest("details");
  if (chapter) chapter.open = true;
  if (target?.closest("[data-group] [hidden], [data-group][hidden]")) clearFilter(target);
  if (target?.matches(".panel")) choose(target);
  if (step && target?.matches(".player")) show((latest = target), Number(step));
  if (history.state) returnTo(history.state);
  else if (chapter || target?.matches(".panel")) target.closest("details, .explorer").scrollIntoView();
}

// A link within the page may open or close things above itself, so the offset that the browser
// remembers for Back would be wrong. Remember the link instead, and where it was in the window.
const links = [...document.querySelectorAll("a[href^='#']")];
const chapters = [...document.querySelectorAll(".chapter")];

function leaveBy(link) {
  const panels = [...document.querySelectorAll(".panel:not([hidden])")].map((each) => each.id);
  const open = chapters.map((each) => each.open);
  history.scrollRestoration = "manual";
  history.replaceState({ link: links.indexOf(link), top: link.getBoundingClientRect().top, panels, open }, "");
}

function returnTo({ link, top, panels, open }) {
  chapters.forEach((each, at) => (each.open = open[at]));
  for (const id of panels) choose(document.getElementById(id));
  scrollBy(0, links[link].getBoundingClientRect().top - top);
  links[link].focus({ preventScroll: true });
  history.replaceState(null, "");
  setTimeout(() => (history.scrollRestoration = "auto"));
}

const filterBox = document.querySelector(".filter input");
const plain = (text) => text.toLowerCase().replaceAll("-", "");

function filter() {
  const words = plain(filterBox.value).split(/\s+/).filter(Boolean);
  const items = [...document.querySelectorAll("[data-keywords]")];
  for (const each of items) {
    const keywords = plain(each.dataset.keywords);
    each.hidden = !words.every((word) => keywords.includes(word));
  }
  for (const each of document.querySelectorAll("[data-group]")) {
    each.hidden = words.length > 0 && !each.querySelector("[data-keywords]:not([hidden])");
  }
  const found = items.filter((each) => !each.hidden).length;
  filterBox.nextElementSibling.value = words.length ? `${found} of ${items.length} ${filterBox.dataset.noun}s` : "";
}

function clearFilter(target) {
  filterBox.value = "";
  filter();
  target.scrollIntoView();
}

function inView(player) {
  const { top, bottom } = player.getBoundingClientRect();
  return !player.closest("details:not([open])") && bottom > 0 && top < innerHeight;
}

addEventListener("click", (event) => {
  const control = event.target.closest("[data-go], [data-by]");
  const link = event.target.closest("a[href^='#']");
  if (control) {
    const player = control.closest(".player");
    go(player, Number(control.dataset.go ?? Number(player.dataset.step) + Number(control.dataset.by)));
  } else if (link && link.getAttribute("href") !== location.hash && !(event.ctrlKey || event.metaKey)) {
    leaveBy(link);
    const panel = link.closest(".explorer") && document.getElementById(link.getAttribute("href").slice(1));
    if (panel) {
      event.preventDefault();
      history.pushState(null, "", `#${panel.id}`);
      choose(panel);
      panel.scrollIntoView({ block: "nearest" });
    }
    setTimeout(() => (history.scrollRestoration = "auto"));
  }
});

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const focused = event.target.closest?.(".player");
  const player = focused ?? [latest, ...document.querySelectorAll(".player")].find((it) => it && inView(it));
  // A pane that has the focus keeps the arrow keys, to be scrolled with them.
  if (!player || event.target.matches?.(".scrolls, input")) return;
  const step = Number(player.dataset.step);
  const ends = focused ? { Home: 1, End: Infinity } : {};
  const wanted = { ArrowLeft: step - 1, ArrowRight: step + 1, ...ends }[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  go(player, wanted);
  // What had the focus may now be hidden, as a link of the last step is.
  if (event.target.closest?.(".steps, .off")) player.querySelector(".steps > .lit button").focus();
});

const resized = new ResizeObserver((entries) => {
  for (const { target: pane } of entries) {
    const zoom = pane.nextElementSibling;
    zoom.hidden = !zoom.control.checked && pane.scrollWidth <= pane.clientWidth;
    revealMark(pane);
  }
});
for (const pane of document.querySelectorAll(".diagram > .scrolls")) resized.observe(pane);

// The console's forms. A second click would hide the answer to the first, so it is dropped.
for (const form of document.querySelectorAll("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
  addEventListener("pageshow", () => (form.ariaBusy = null));
  if (form.dataset.sendAfter) {
    const timer = setTimeout(() => form.requestSubmit(), Number(form.dataset.sendAfter));
    addEventListener("beforeunload", () => clearTimeout(timer));
  }
}

if (filterBox) {
  filterBox.addEventListener("input", filter);
  addEventListener("pageshow", filter); // Back brings the typed words with it.
}
addEventListener("hashchange", follow);
for (const player of document.querySelectorAll(".player")) show(player, Number(player.dataset.step));
follow();
