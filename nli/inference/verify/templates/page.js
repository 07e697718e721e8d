for (const section of document.querySelectorAll("section")) {
  const sources = section.querySelector(".sources");
  const finding = section.querySelector(".finding");
  const marks = new Map([...sources.querySelectorAll("mark")].map(mark => [mark.dataset.id, mark]));
  const scrollTo = (pane, element) => pane.scrollTop = element.offsetTop - pane.clientHeight / 4;
  let chosen = null, lit = [];

  // Highlight a sentence's evidence, and offer a button that scrolls to each decisive part of it.
  const choose = sentence => {
    chosen?.setAttribute("aria-pressed", "false");
    sentence.setAttribute("aria-pressed", "true");
    chosen = sentence;
    for (const mark of lit) mark.className = "";
    lit = sentence.dataset.evidence.split(" ").filter(Boolean).map(entry => {
      const [id, role] = entry.split(":");
      return Object.assign(marks.get(id), {className: role});
    });
    const decisive = lit.filter(mark => mark.className === "decisive");
    finding.textContent = `${sentence.title}.`;
    if (decisive.length > 1) {
      finding.append(" Evidence:", ...decisive.map((mark, index) => Object.assign(
        document.createElement("button"), {textContent: index + 1, onclick: () => scrollTo(sources, mark)}
      )));
    }
    // A heading is often among the evidence, so the longest part is shown first.
    const longest = decisive.sort((a, b) => b.textContent.length - a.textContent.length)[0];
    if (longest) scrollTo(sources, longest);
  };

  for (const sentence of section.querySelectorAll(".sentence")) {
    sentence.onclick = () => choose(sentence);
    sentence.onkeydown = event => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        choose(sentence);
      }
    };
  }
  const first = section.querySelector(".contradicted, .not_found") ?? section.querySelector(".supported");
  if (first) {
    choose(first);
    scrollTo(section.querySelector(".claims"), first);
  }
}
