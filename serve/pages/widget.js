// The script that a shop's page includes. It is no module, since a module cannot tell which tag loaded it.

{
  const script = document.currentScript;
  import(new URL("widget/main.js", script.src)).then(({ mount }) => mount(script));
}
