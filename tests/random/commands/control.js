// The kinds of command that hold others. Each command in `body` is one branch, or one step of a pass.

/** Takes the functions that run and build a list of commands of any kind. */
export function controlKinds(runCommands, buildCommands) {
  const flagOf = ({ args }, memory) => memory.value(args.flag) >>> 0;
  const runBranch = (branch, { body }, memory) => runCommands(body.slice(branch, branch + 1), memory);
  // A lone command needs no array around it.
  const buildBody = async (body, builder) => {
    const commands = await buildCommands(body, builder);
    return commands.length === 1 ? commands[0] : commands;
  };
  return {
    /** Its `form` is 'array', 'graph', 'clone' or 'executable'. Temps belong to it by its `name`. */
    subgraph: {
      run({ name, body, isUsedTwice }, memory) {
        for (let use = 0; use < (isUsedTwice ? 2 : 1); use++) {
          memory.clearTempsOf(name);
          runCommands(body, memory);
        }
      },
      async build(command, builder) {
        const child = await builder.subgraph(command);
        return command.isUsedTwice ? [child, child] : child;
      },
    },
    /** The program's own executable, in an eager command. */
    executable: {
      run: (command, memory) => memory.runExecutable(),
      build: (command, builder) => builder.executable,
    },
    repeat: {
      run({ count, body }, memory) {
        for (let pass = 0; pass < count; pass++) runCommands(body, memory);
      },
      build: async ({ count, body, isParam }, builder) =>
        builder.api.repeat(isParam ? builder.gpu.param(count) : count, await buildBody(body, builder)),
    },
    when: {
      run: (command, memory) => runBranch(flagOf(command, memory) ? 0 : 1, command, memory),
      async build(command, builder) {
        const [taken = [], otherwise] = await buildCommands(command.body, builder);
        return builder.api.when(builder.args(command).flag, taken, otherwise);
      },
    },
    choose: {
      run: (command, memory) => runBranch(flagOf(command, memory), command, memory),
      build: async (command, builder) =>
        builder.api.choose(builder.args(command).flag, await buildCommands(command.body, builder)),
    },
    loop: {
      run(command, memory) {
        let passes = 0;
        for (; passes < command.max && flagOf(command, memory); passes++) runCommands(command.body, memory);
        if (command.args.count) memory.open(command.args.count).assign([passes]);
      },
      async build(command, builder) {
        const { flag, count } = builder.args(command);
        return builder.api.loop(
          { while: flag, max: command.max, count },
          await buildBody(command.body, builder),
        );
      },
    },
  };
}
