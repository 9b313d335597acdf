"use strict";

// Text reaches the page only through append, which never parses it.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function exhibitOf(exhibit) {
  const tones = exhibit.kind === "diff" ? { "+": "added", "-": "removed" } : {};
  const block = element("pre", "", ...exhibit.text.split(/(?<=\n)/).map(line => element("span", tones[line[0]] ?? "", line)));
  block.tabIndex = 0;
  return block;
}

function evidenceOf(finding) {
  const facts = element("dl", "");
  for (const [name, value] of [
    ["Why", finding.why], ["Remedy", finding.remedy], ["Rule", finding.rule], ["Pass", finding.pass], ["Function", finding.function],
    ["Emitted in", finding.hosts], ["Compiling", finding.unit], ["Origin", finding.standing],
  ]) {
    if (value) facts.append(element("dt", "", name), element("dd", "", value));
  }
  const evidence = element("div", "evidence", facts);
  for (const exhibit of finding.exhibits ?? []) evidence.append(element("h3", "", exhibit.title), exhibitOf(exhibit));
  const link = element("a", "", "Link to this finding");
  link.href = `#finding=${finding.id}`;
  evidence.append(element("p", "", link));
  return evidence;
}

function rowOf(finding) {
  const cause = finding.pass ? `${finding.title} in ${finding.pass}` : finding.title;
  const text = element("div", "", element("span", "subject", finding.subject), " ", element("span", "quiet", cause), element("p", "", finding.account));
  return element("details", "", element("summary", "", element("span", `badge ${finding.level}`, finding.level), text), evidenceOf(finding));
}

function searchText(finding) {
  const { subject, title, account, rule, pass, hosts, unit, standing } = finding;
  return finding.searchText ??= [subject, title, account, rule, pass, finding.function, hosts, unit, standing].join(" ").toLowerCase();
}

// A word that is a variable's whole name finds that name alone: "i" is in every sentence.
function testFor(word, findings) {
  const isNamed = finding => [finding.variable, finding.function, finding.pass].some(name => name?.toLowerCase() === word);
  return findings.some(finding => finding.variable?.toLowerCase() === word) ? isNamed : finding => searchText(finding).includes(word);
}

// The address holds all of the list's state, so that a reload, a link and Back restore it.
function listFindings(findings) {
  const pageSize = 20;
  const [section, search, level, clear, rows, previous, next, count] =
    ["findings", "search", "level", "clear", "rows", "previous", "next", "count"].map(id => document.getElementById(id));
  const causes = [...document.querySelectorAll("[data-cause]")];
  let state, page, pages;

  function record(changes) {
    state = Object.fromEntries(Object.entries({ ...state, ...changes }).filter(([, value]) => value));
    history.replaceState(null, "", `#${new URLSearchParams(state)}`);
  }

  function show() {
    const cause = causes[state.cause - 1];
    search.value = state.search ?? "";
    level.value = state.level ?? "";
    const tests = search.value.toLowerCase().split(/\s+/).filter(Boolean).map(word => testFor(word, findings));
    const matches = findings.filter(finding => (!cause || causes[finding.cause] === cause) &&
      (!level.value || finding.level === level.value) && tests.every(test => test(finding)));
    const wanted = matches.findIndex(finding => finding.id === state.finding);
    pages = Math.ceil(matches.length / pageSize);
    page = wanted >= 0 ? Math.floor(wanted / pageSize) + 1 : Math.max(1, Math.min(parseInt(state.page) || 1, pages));
    const first = (page - 1) * pageSize, shown = matches.slice(first, first + pageSize);
    rows.replaceChildren(...shown.map(finding => {
      const row = rowOf(finding);
      row.open = finding.id === state.finding;
      row.firstChild.onclick = () => record({ page, finding: row.open ? "" : finding.id });
      return row;
    }));
    count.textContent = matches.length ? `${first + 1}–${first + shown.length} of ${matches.length}` : "No finding matches.";
    if (cause) count.append(` (only: ${cause.textContent})`);
    for (const button of causes) button.ariaPressed = button === cause;
    // A button that was really disabled would drop the keyboard's focus.
    previous.ariaDisabled = page === 1;
    next.ariaDisabled = page >= pages;
  }

  function change(changes) {
    record({ page: "", finding: "", ...changes });
    show();
  }

  function goToList() {
    rows.querySelector("summary")?.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  function turnTo(other) {
    if (other < 1 || other > pages) return;
    change({ page: other });
    goToList();
  }

  function readAddress() {
    // A link to a section leaves the list as it is.
    if (state && document.getElementById(location.hash.slice(1))) return;
    state = location.hash.includes("=") ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : {};
    show();
    rows.querySelector("[open]")?.scrollIntoView();
  }

  search.oninput = level.onchange = () => change({ search: search.value, level: level.value });
  clear.onclick = () => change({ search: "", level: "", cause: "" });
  previous.onclick = () => turnTo(page - 1);
  next.onclick = () => turnTo(page + 1);
  causes.forEach((button, index) => {
    button.onclick = () => {
      change({ search: "", level: "", cause: button.ariaPressed === "true" ? "" : index + 1 });
      goToList();
    };
  });
  document.addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  window.onhashchange = readAddress;
  readAddress();
}

// The text is selected first, so that Ctrl-C works where the page may not write the clipboard.
function copy(button) {
  const block = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(block);
  navigator.clipboard?.writeText(block.textContent).then(() => { button.textContent = "Copied"; }, () => {});
}

function sortBy(header) {
  const column = header.cellIndex, body = header.closest("table").tBodies[0];
  const ascending = header.ariaSort ? header.ariaSort === "descending" : column === 0;
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = ascending ? "ascending" : "descending";
  const sign = ascending ? 1 : -1;
  body.append(...[...body.rows].sort((rowA, rowB) => {
    const a = rowA.cells[column], b = rowB.cells[column];
    if (column === 0) return sign * a.textContent.localeCompare(b.textContent);
    return !a.dataset.value - !b.dataset.value || sign * (a.dataset.value - b.dataset.value) || 0;
  }));
}

const findings = JSON.parse(document.getElementById("data").textContent);
if (findings) listFindings(findings);
for (const header of document.querySelectorAll(".sortable thead th")) header.onclick = () => sortBy(header);
for (const button of document.querySelectorAll("[data-copy]")) button.onclick = () => copy(button);
