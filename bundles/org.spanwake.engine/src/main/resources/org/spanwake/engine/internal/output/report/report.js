// Zooms the flame graph to a frame by hiding the siblings of that frame and of those above it.
const flame = document.querySelector(".flame");
flame.addEventListener("click", (event) => {
  if (!event.target.matches("button")) return;
  for (const box of flame.querySelectorAll("[hidden]")) box.hidden = false;
  for (let box = event.target.parentElement; box.parentElement !== flame; box = box.parentElement.parentElement) {
    for (const sibling of box.parentElement.children) sibling.hidden = sibling !== box;
  }
});
