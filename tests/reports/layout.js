// What must hold of any page's layout, at any width. It runs in the browser.

/** @returns {string[]} */
export function layoutProblems() {
  const problems = [];
  const isShown = (/** @type {Element} */ part) => part.getBoundingClientRect().width > 0;
  if (document.documentElement.scrollWidth > innerWidth) problems.push("the page is too wide");

  for (const plot of document.querySelectorAll(".frame > svg, .gauge, thead .plot")) {
    const labels = [...plot.querySelectorAll("text:not(.marker)")].filter(isShown);
    const boxes = labels.map((label) => label.getBoundingClientRect());
    boxes.forEach((a, i) => {
      const overlaps = (/** @type {DOMRect} */ b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < 9;
      if (boxes.slice(0, i).some(overlaps)) problems.push(`${labels[i].textContent} overprints`);
    });
  }

  for (const cell of document.querySelectorAll("tbody td.minor:not(:empty)")) {
    if (isShown(cell)) continue;
    const title = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
    const { content } = getComputedStyle(cell.parentElement.cells[0], "::after");
    const shown = content.startsWith("attr(") ? cell.parentElement.cells[0].dataset.minor : content;
    if (!shown.includes(title) || !shown.includes(cell.textContent))
      problems.push(`${cell.textContent} ${title} is lost`);
  }
  return problems;
}
