// What the server sends. `npm run typecheck` generates these types from its OpenAPI document.

/** The API's models by name, as in `Api["Trajectory"]`. */
type Api = import("../../build/openapi").components["schemas"];
type Endpoints = import("../../build/openapi").paths;

/** A path within /api/v1, such as "runs" or "lessons/slope". */
type Endpoint = keyof Answers;
type Answers = {
  [Path in keyof Endpoints as WithinApi<Path>]: Filled<Success<Endpoints[Path]["get" | "post"]>>;
};
type WithinApi<Path> = Path extends `/api/v1/${infer Folder}/{id}`
  ? `${Folder}/${string}`
  : Path extends `/api/v1/${infer Name}`
    ? Name
    : never;
type Success<Operation> = Operation extends { responses: infer Responses }
  ? Responses[keyof Responses & (200 | 201)] extends { content: { "application/json": infer Body } }
    ? Body
    : never
  : never;

// One model describes a request both as it is sent and as it comes back, with every default filled in.
type Present<Model, Fields extends keyof Model> = Model & { [Field in Fields]-?: NonNullable<Model[Field]> };
type FilledMethod = Present<Api["Method"], "optimizer" | "schedule" | "learning_rate">;
type FilledProblem = { kind: string } & Partial<
  Omit<Api["FunctionSpec"], "kind"> & Omit<Api["RegressionSpec"], "kind">
>;
type FilledRequest = Omit<Present<Api["RunRequest"], "stop">, "problem" | "method"> & {
  problem: FilledProblem;
  method: FilledMethod;
};
type Filled<Answer> = Answer extends { request: Api["RunRequest"] }
  ? Omit<Answer, "request"> & { request: FilledRequest }
  : Answer extends Api["ComparisonAnswer"]
    ? Omit<Answer, "runs"> & { runs: RunAnswer[] }
    : Answer;
type RunAnswer = Omit<Api["RunAnswer"], "request"> & { request: FilledRequest };
