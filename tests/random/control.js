// The kinds of command that decide what runs. Each command in `body` is one branch, or one step of a pass.

/** Takes the functions that run and build a list of commands of any kind. */
export function controlKinds(runCommands, buildCommands) {
  const flagOf = ({ args }, memory) => memory.value(args.flag) >>> 0;
  const runBranch = (branch, { body }, memory) => runCommands(body.slice(branch, branch + 1), memory);
  return {
    repeat: {
      run({ count, body }, memory) {
        for (let pass = 0; pass < count; pass++) runCommands(body, memory);
      },
      build: async ({ count, body }, builder) =>
        builder.api.repeat(count, await buildCommands(body, builder)),
    },
    when: {
      run: (command, memory) => runBranch(flagOf(command, memory) ? 0 : 1, command, memory),
      async build({ args, body }, builder) {
        const [taken = [], otherwise] = await buildCommands(body, builder);
        return builder.api.when(builder.argument(args.flag), taken, otherwise);
      },
    },
    choose: {
      run: (command, memory) => runBranch(flagOf(command, memory), command, memory),
      build: async ({ args, body }, builder) =>
        builder.api.choose(builder.argument(args.flag), await buildCommands(body, builder)),
    },
    loop: {
      run(command, memory) {
        let passes = 0;
        for (; passes < command.max && flagOf(command, memory); passes++) runCommands(command.body, memory);
        if (command.args.count) memory.open(command.args.count).set(0, passes);
      },
      async build({ args: { flag, count }, max, body }, builder) {
        const options = { while: builder.argument(flag), max, count: count && builder.argument(count) };
        return builder.api.loop(options, await buildCommands(body, builder));
      },
    },
  };
}
