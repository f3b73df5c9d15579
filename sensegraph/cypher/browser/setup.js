// Sets up the managed server's Neo4j Browser for the guide that the address names. Browser's own commands for this would each
// print a frame above the first picture, so this sends its store the same actions. The jars pin Browser's version.
(async () => {
  // A caption is one property, and an entity may lack a title. This lets the style sheet ask for {titleOrName}.
  Object.defineProperty(Object.prototype, "titleOrName", {get() { return this.title ?? this.name; }});

  const named = new URLSearchParams(location.search).get("guide") ?? "";
  const folder = new URL("sensegraph/", location.href);
  const fetched = /^guide-[0-9a-f]+$/.test(named) ? await fetch(new URL(`${named}.json`, folder)) : null;
  const page = await (fetched?.ok ? fetched : await fetch(new URL("guide.json", folder), {cache: "no-store"})).json();

  let store;
  while (!store) {
    let fiber = document.getElementById("mount")._reactRootContainer?._internalRoot.current;
    while (fiber && !(store = fiber.memoizedProps?.store)) fiber = fiber.child;
    if (!store) await new Promise(resolve => setTimeout(resolve, 20));
  }
  store.dispatch({type: "grass/UPDATE_GRAPH_STYLE_DATA", styleData: page.style});
  store.dispatch({type: "settings/UPDATE", state: {...page.settings, initCmd: "", showWheelZoomInfo: false}});
  store.dispatch({type: "frames/SET_NODE_PROPERTIES_COLLAPSED_BY_DEFAULT", expandedByDefault: false});

  let isOpen = false;
  const keepUp = () => {
    const state = store.getState();
    // Browser forgets its parameters when it connects.
    if (!Object.keys(state.params).length) store.dispatch({type: "params/UPDATE", params: page.parameters});
    // It fetches a guide only from hosts that the server has said it may.
    if (!isOpen && state.meta.settings.remoteContentHostnameAllowlist === "127.0.0.1") {
      isOpen = true;
      store.dispatch({type: "commands/SYSTEM_COMMAND_QUEUED", cmd: `:guide ${new URL(page.guide, folder)}`});
    }
    // Browser would show the next picture in the view that was chosen last, such as JSON.
    if (state.frames.recentView) store.dispatch({type: "frames/SET_RECENT_VIEW", view: null});
  };
  store.subscribe(keepUp);
  keepUp();
})();
