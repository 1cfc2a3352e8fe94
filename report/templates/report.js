"use strict";

const form = document.getElementById("filters");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const findings = all(".finding");
const texts = new Map();

// The text for an issue is left out, since its fixed wording would match in every finding.
function textOf(finding) {
  if (!texts.has(finding)) {
    const parts = all(":scope > summary, .body > :not(.issue, .actions)", finding).map((part) => part.textContent);
    texts.set(finding, [finding.dataset.pass, ...parts].join("\n").toLowerCase());
  }
  return texts.get(finding);
}

function filter() {
  const words = form.elements.text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = all("select", form).filter((select) => select.value);
  for (const finding of findings) {
    const isChosen = chosen.every((select) => finding.dataset[select.name].split("\n").includes(select.value));
    finding.hidden = !isChosen || !words.every((word) => textOf(finding).includes(word));
  }
  for (const link of all("#causes a")) {
    link.hidden = document.getElementById(link.hash.slice(1)).parentElement.hidden;
  }
  for (const holder of all(".pass, #causes tbody tr")) {
    holder.hidden = all(":scope > .finding, td > a", holder).every((item) => item.hidden);
  }
  form.elements.shown.textContent = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length} shown`;
}

// Not every browser opens a closed <details> for a link into it.
function reveal() {
  const body = document.getElementById(location.hash.slice(1));
  if (body?.matches(".body")) {
    body.parentElement.open = true;
    body.scrollIntoView();
  }
}

async function copy(button) {
  const text = button.closest(".finding").querySelector(button.dataset.copies);
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP may not write to the clipboard.
    text.closest("details").open = true;
    getSelection().selectAllChildren(text);
    text.scrollIntoView({ block: "nearest" });
    button.textContent = "Selected; copy it now";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

if (form) {
  for (const control of [form, ...all(".actions")]) control.hidden = false;
  for (const button of all("[data-copies]")) button.addEventListener("click", () => copy(button));
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The fields still have their old values during this event.
  form.addEventListener("reset", () => setTimeout(filter));
  // A browser restores the fields of a form after the script has run.
  addEventListener("pageshow", filter);
  addEventListener("hashchange", reveal);
  filter();
  reveal();
}
