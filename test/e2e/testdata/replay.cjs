// Runs recorded executions on aws-local-stepfunctions, giving each task the
// result that it had on macwarden's engine. Reads {definition, executions} on
// standard input, and prints what each execution did.
const { StateMachine } = require(process.argv[2]);

// Node 20 lacks this.
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

async function replay(definition, { name, input, results }) {
  const trace = { states: [], parameters: [] };
  const overrides = { taskResourceLocalHandlers: {}, waitTimeOverrides: {}, retryIntervalOverrides: {} };
  const task = (parameters) => {
    const result = results[trace.parameters.length];
    trace.parameters.push(parameters);
    if (!result) throw Object.assign(new Error('more tasks ran than were recorded'), { name: 'Diverged' });
    if (result.error) throw Object.assign(new Error(result.cause), { name: result.error, cause: result.cause });
    return result.output;
  };
  for (const [stateName, state] of Object.entries(definition.States)) {
    // The interpreter looks for this in the task's Parameters, and Step Functions
    // in the state's input. Timeouts come with the recorded results anyway.
    delete state.TimeoutSecondsPath;
    // It takes the context object from its caller, so $$.State.Name is put into
    // the definition as the constant that it is.
    definition.States[stateName] = JSON.parse(JSON.stringify(state).replaceAll('.$":"$$.State.Name"', `":"${stateName}"`));
    overrides.taskResourceLocalHandlers[stateName] = task;
    overrides.waitTimeOverrides[stateName] = 0;
    overrides.retryIntervalOverrides[stateName] = 0;
  }
  const machine = new StateMachine(definition, { validationOptions: { checkArn: false } });
  const execution = machine.run(input, {
    overrides,
    context: { Execution: { Name: name, Id: name, Input: input }, Task: { Token: 'TOKEN' } },
  });
  const outcome = execution.result.then((output) => (trace.output = output), () => {});
  for await (const event of execution.eventLogs) {
    if (event.type === 'StateEntered') trace.states.push(event.state.name);
    if (event.type === 'ExecutionFailed') trace.error = event.Error;
  }
  await outcome;
  return trace;
}

(async () => {
  const { definition, executions } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
  const traces = [];
  for (const execution of executions) traces.push(await replay(structuredClone(definition), execution));
  console.log(JSON.stringify(traces));
})();
