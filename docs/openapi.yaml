openapi: 3.1.0
info:
  title: Runnel admin API
  version: v1
  description: |
    What the admin port answers; api.md says who may call it. Fields and reason codes are added, and
    never renamed. Names, labels and messages may hold users' text: show them only as text.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
  - {}

paths:
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether this process's roles can do their work now
      description: A 503 has a line for each thing that is in the way.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        "503": {$ref: "#/components/responses/Text"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics, in Prometheus's text format
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets:
    get:
      operationId: listFleets
      summary: The fleets that this process is configured for
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Fleets"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/pools:
    get:
      operationId: listPools
      summary: Each pool's size, and why
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pools"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/status:
    get:
      operationId: getStatus
      summary: Pools, scale sets, clusters, job counts and refused deliveries
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/doctor:
    get:
      operationId: getFindings
      summary: Faults and their fixes
      description: Calls GitHub and Kafka. To poll, use the overview.
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Findings"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/jobs:
    get:
      operationId: listJobs
      summary: The jobs that pass a filter, oldest first
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
        - name: state
          in: query
          description: States separated by commas, or `queued` or `all`. Without it, all that have not ended.
          schema: {type: string}
        - name: pool
          in: query
          description: A pool's id, or its last parts.
          schema: {type: string}
        - name: repository
          in: query
          description: As owner/name.
          schema: {type: string}
        - name: olderThan
          in: query
          description: A duration since the job was queued, such as 10m.
          schema: {type: string}
        - name: newerThan
          in: query
          description: The same. Without it, ended jobs are listed for an hour.
          schema: {type: string}
        - name: limit
          in: query
          description: How many to list.
          schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Jobs"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/stories:
    get:
      operationId: findStories
      summary: The stories that a job's id or address, or a run's address, stands for
      description: 404 if there is none. An id may be known in several fleets.
      parameters:
        - $ref: "#/components/parameters/onlyFleet"
        - {name: of, in: query, required: true, description: The id or the address., schema: {type: string}}
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stories"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/jobs/{id}:
    get:
      operationId: getJob
      summary: Where a job stands
      description: 404 only if nothing was heard of it, or it ended over 8 days ago.
      parameters:
        - $ref: "#/components/parameters/fleet"
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/jobs/{id}/history:
    get:
      operationId: getStory
      summary: A job and what was decided about it
      parameters:
        - $ref: "#/components/parameters/fleet"
        - $ref: "#/components/parameters/id"
        - name: repository
          in: query
          description: The job's, as owner/name. With it, a fleet with scale sets asks GitHub about an id that no webhook has named.
          schema: {type: string}
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Story"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/overview:
    get:
      operationId: getOverview
      summary: One fleet's status and health, with no call to GitHub
      parameters:
        - $ref: "#/components/parameters/fleet"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Overview"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/runners:
    get:
      operationId: listRunners
      summary: Runners with their jobs
      description: At most 200, and first those that are not ready.
      parameters:
        - $ref: "#/components/parameters/fleet"
        - {name: pool, in: query, description: "Only this pool, as cluster/namespace/name.", schema: {type: string}}
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Runners"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/activity:
    get:
      operationId: getActivity
      summary: Sizes over a period, and the latest deliveries until its end
      parameters:
        - $ref: "#/components/parameters/fleet"
        - $ref: "#/components/parameters/at"
        - name: span
          in: query
          description: The length of the period, from 1m to 31d.
          schema: {type: string, default: 1h}
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Activity"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/fleets/{fleet}/moment:
    get:
      operationId: getMoment
      summary: One fleet at an earlier time
      parameters:
        - $ref: "#/components/parameters/fleet"
        - $ref: "#/components/parameters/at"
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Moment"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/probes:
    get:
      operationId: listProbes
      summary: The last probe of each of this actuator's pools
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Probes"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: startProbe
      summary: Start one real runner of a pool and remove it, unless that is under way
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                pool: {type: string, description: "Its id or the last parts of that. Without it, the only pool."}
      responses:
        "202":
          description: The probe so far
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Probe"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/drains:
    post:
      operationId: orderDrain
      summary: Drain a cluster or a pool, or stop draining it
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DrainOrder"}
      responses:
        "202":
          description: The fleets in whose log the order is durable
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Fleets"}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: admin.token, or the token of a reader, who sees less and changes nothing. Needed unless the port is on loopback.

  parameters:
    fleet: {name: fleet, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, description: "GitHub's job id, or a provisional one.", schema: {type: integer, format: int64}}
    onlyFleet: {name: fleet, in: query, description: Only this fleet., schema: {type: string}}
    at:
      name: at
      in: query
      description: Now, if it is left out or lies ahead.
      schema: {type: string, format: date-time}

  responses:
    Text:
      description: Lines of text
      content:
        text/plain:
          schema: {type: string}
    Problem:
      description: |
        400 a bad parameter or body; 401 no valid token; 403 from another site, or not for readers; 404 no such fleet,
        job, pool or cluster; 405 another method; 413 a body over 16 KiB; 415 a body that is not
        JSON; 500 a bug; 502 GitHub could not be asked; 503 no scaler role, or not ready.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Reason:
      type: string
      pattern: "^[a-z_]+$"
      description: A code, such as pools_full, whose meaning never changes.
    JobState:
      type: string
      enum: [unmatched, waiting, backlog, reserved, running, completed, expired]
    Series:
      type: array
      maxItems: 120
      description: The peak of each step, or null where nothing is recorded.
      items: {type: [integer, "null"]}
    DrainOrder:
      type: object
      required: [draining]
      oneOf: [{required: [cluster]}, {required: [pool]}]
      properties:
        cluster: {type: string}
        pool: {type: string, description: As cluster/namespace/name.}
        draining: {type: boolean}
        fleet: {type: string, description: "Without it, every fleet that knows the cluster or pool."}
        by: {type: string, description: "Who asks, for the record."}
        reason: {type: string, maxLength: 500, description: "Why, for the record."}
    Problem:
      type: object
      required: [error]
      properties:
        error: {type: string, description: The cause and the way out.}
    Fleets:
      type: object
      required: [fleets]
      properties:
        fleets: {type: array, items: {type: string}}
    Pools:
      type: object
      required: [pools]
      properties:
        pools: {type: array, items: {$ref: "#/components/schemas/Pool"}}
    PoolSize:
      type: object
      required: [id, desired, observed, reserved, running, idle, available, reason, message]
      properties:
        id: {type: string, description: As cluster/namespace/name.}
        desired: {type: integer}
        observed: {type: integer, description: Runners that exist.}
        reserved: {type: integer, description: Queued jobs that hold a slot.}
        running: {type: integer}
        idle: {type: integer, description: Ready runners with no job.}
        available: {type: boolean}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
    Pool:
      type: object
      allOf: [{$ref: "#/components/schemas/PoolSize"}]
      required: [fleet, cluster, namespace, name, minRunners, maxRunners, minIdle, target, scope, group, labels, trouble, drainedBy]
      properties:
        fleet: {type: string}
        cluster: {type: string}
        namespace: {type: string}
        name: {type: string}
        minRunners: {type: integer}
        maxRunners: {type: integer}
        minIdle: {type: integer}
        target: {type: string}
        scope: {type: [string, "null"]}
        group: {type: [string, "null"]}
        labels: {type: array, items: {type: string}}
        trouble: {oneOf: [{$ref: "#/components/schemas/Trouble"}, {type: "null"}]}
        scaleSet: {type: [string, "null"], description: The id of the scale set that it serves.}
        drainedBy: {type: array, items: {type: string, enum: [pool, cluster, spec]}}
    Trouble:
      type: object
      required: [reason, message]
      properties:
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
    Status:
      type: object
      required: [at, pools, fleets]
      properties:
        at: {type: string, format: date-time}
        pools: {type: array, items: {$ref: "#/components/schemas/Pool"}}
        fleets: {type: array, items: {$ref: "#/components/schemas/Fleet"}}
    Fleet:
      type: object
      required: [name, lastDeliveryAt, clusters, jobs, longestQueued, unmatched, rejected, setAside]
      properties:
        name: {type: string}
        lastDeliveryAt: {type: [string, "null"], format: date-time}
        clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        jobs: {$ref: "#/components/schemas/JobCounts"}
        longestQueued: {type: array, items: {$ref: "#/components/schemas/Job"}}
        unmatched: {type: array, items: {$ref: "#/components/schemas/Unmatched"}}
        rejected: {type: array, items: {$ref: "#/components/schemas/Rejected"}}
        setAside: {type: integer, format: int64, description: "Records that were unreadable, or on which a rule threw."}
        releases: {$ref: "#/components/schemas/Releases"}
        scaleSets: {type: array, items: {$ref: "#/components/schemas/ScaleSet"}}
        jobLimit:
          type: [object, "null"]
          description: Null for a reader who sees only some repositories.
          required: [maxJobs, overflow]
          properties:
            maxJobs: {type: integer, description: How many jobs the fleet may hold in memory.}
            overflow: {type: integer, format: int64, description: How many more wait on disk.}
    ScaleSet:
      type: object
      required: [id, labels, pools, session, capacity, queued, running, statistics, miscounted]
      properties:
        id: {type: string, description: "Such as acme/builders or, in a runner group, acme/builders@gpu."}
        labels: {type: array, items: {type: string}}
        pools: {type: array, items: {type: string}, description: The ids of the pools that serve it.}
        session: {oneOf: [{$ref: "#/components/schemas/Session"}, {type: "null"}]}
        capacity: {type: integer, description: How many jobs GitHub is told that it can hold.}
        queued: {type: integer, description: Assigned jobs that have not started.}
        running: {type: integer, description: Assigned jobs that have started.}
        statistics: {oneOf: [{$ref: "#/components/schemas/Statistics"}, {type: "null"}]}
        miscounted: {type: integer, description: Jobs in that count for which a runner stood idle in vain.}
    Session:
      type: object
      required: [condition, message, caveat]
      properties:
        condition: {type: string, enum: [open, contested, failing, closed]}
        message: {type: string, description: "What holds it, or what is wrong and the way out."}
        caveat: {type: [string, "null"], description: How the set's labels at GitHub differ from its pools'.}
    Statistics:
      type: object
      description: GitHub's own count, as of its last message.
      required: [assigned, running]
      properties:
        assigned: {type: integer, description: Queued and running together.}
        running: {type: integer}
    Releases:
      type: object
      required: [format, waitingFor, processes]
      properties:
        format: {type: integer, description: The newest format that the fleet's records may use.}
        waitingFor: {type: [string, "null"], description: What keeps the format from rising.}
        processes: {type: array, items: {$ref: "#/components/schemas/Process"}}
    Process:
      type: object
      required: [name, roles, version, heardAt, holdsBack]
      properties:
        name: {type: string}
        roles: {type: array, items: {type: string}}
        version: {type: string}
        heardAt: {type: string, format: date-time}
        holdsBack: {type: [string, "null"], description: What the fleet goes without because of this process.}
    JobCounts:
      type: object
      required: [unmatched, waiting, backlog, reserved, running]
      properties:
        unmatched: {type: integer}
        waiting: {type: integer}
        backlog: {type: integer}
        reserved: {type: integer}
        running: {type: integer}
    Cluster:
      type: object
      required: [name, liveness, heardAt, drained, refusedUid]
      properties:
        name: {type: string}
        liveness: {type: string, enum: [live, silent, probation]}
        heardAt: {type: string, format: date-time}
        drained: {type: boolean}
        refusedUid: {type: [string, "null"], description: Of a second cluster that was refused under this name.}
    Unmatched:
      type: object
      required: [count, oldest]
      properties:
        count: {type: integer, description: Jobs of one repository with the same labels.}
        oldest: {$ref: "#/components/schemas/Job"}
    Rejected:
      type: object
      required: [status, count, at, message, delivery]
      properties:
        status: {type: integer}
        count: {type: integer, format: int64, description: Since the log began.}
        at: {type: string, format: date-time}
        message: {type: string}
        delivery: {type: [string, "null"]}
    Findings:
      type: object
      required: [healthy, findings]
      properties:
        healthy: {type: boolean}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Probes:
      type: object
      required: [probes]
      properties:
        probes: {type: array, items: {$ref: "#/components/schemas/Probe"}}
    Probe:
      type: object
      required: [pool, done, steps]
      properties:
        pool: {type: string, description: As namespace/name.}
        done: {type: boolean}
        steps: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      required: [level, subject, message, fix]
      properties:
        level: {type: string, enum: [ok, warning, fault]}
        subject: {type: string}
        message: {type: string}
        fix: {type: [string, "null"]}
    Jobs:
      type: object
      required: [at, total, jobs]
      properties:
        at: {type: string, format: date-time}
        total: {type: integer, description: How many passed the filter.}
        readBackTo: {type: [string, "null"], format: date-time, description: Null unless jobs that ended before this time were too far back to be read.}
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
    Job:
      type: object
      required: [id, name, state, pool, runner, reason, fleet, repository, workflow, labels, queuedAt, since]
      properties:
        id: {type: integer, format: int64, description: "GitHub's or, from 2^52 on, the provisional one of a scale set's job."}
        name: {type: [string, "null"]}
        state: {$ref: "#/components/schemas/JobState"}
        pool: {type: [string, "null"], description: "Where it is reserved, runs or ran."}
        runner: {type: [string, "null"]}
        reason: {$ref: "#/components/schemas/Reason"}
        fleet: {type: string}
        repository: {type: [string, "null"]}
        workflow: {type: [string, "null"]}
        labels: {type: array, items: {type: string}}
        queuedAt: {type: string, format: date-time}
        since: {type: string, format: date-time, description: When it entered its state.}
    Story:
      type: object
      allOf: [{$ref: "#/components/schemas/Job"}]
      required: [pod, conclusion, waitedMillis, history]
      properties:
        pod: {oneOf: [{$ref: "#/components/schemas/Pod"}, {type: "null"}]}
        conclusion: {type: [string, "null"]}
        waitedMillis: {type: [integer, "null"], format: int64}
        history: {type: array, items: {$ref: "#/components/schemas/Step"}}
        commit: {type: [string, "null"], description: The SHA that the job builds.}
        line: {oneOf: [{$ref: "#/components/schemas/Line"}, {type: "null"}]}
    Line:
      type: object
      description: A queued job's place among those reserved in its pool, or those in the backlog with its labels.
      required: [place, length, pod]
      properties:
        place: {type: integer, description: From 1.}
        length: {type: integer}
        pod: {type: [string, "null"], description: What the pod that it is likeliest to get is doing. Null in the backlog.}
    Stories:
      type: object
      required: [total, stories]
      properties:
        total: {type: integer}
        stories: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/Story"}}
    Runners:
      type: object
      required: [total, runners]
      properties:
        total: {type: integer}
        runners: {type: array, items: {$ref: "#/components/schemas/Runner"}}
    Runner:
      type: object
      required: [name, phase, busy, since, node, detail, job]
      properties:
        name: {type: string}
        phase: {type: string, enum: [starting, unschedulable, ready, terminating]}
        busy: {type: boolean}
        since: {type: string, format: date-time}
        node: {type: [string, "null"]}
        detail: {type: [string, "null"], description: What the cluster says of a pod that is not ready.}
        job: {oneOf: [{$ref: "#/components/schemas/Job"}, {type: "null"}]}
    Pod:
      type: object
      required: [name, uid, node, image]
      properties:
        name: {type: string}
        uid: {type: string}
        node: {type: [string, "null"]}
        image: {type: [string, "null"]}
        imageDigest: {type: [string, "null"]}
    Step:
      type: object
      required: [at, reason, message, state, pool, heard, considered]
      properties:
        at: {type: string, format: date-time}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        pool: {type: [string, "null"]}
        heard: {oneOf: [{$ref: "#/components/schemas/Heard"}, {type: "null"}]}
        considered: {type: array, items: {$ref: "#/components/schemas/Considered"}}
    Heard:
      type: object
      required: [status, source, delivery, conclusion]
      properties:
        status: {type: string, enum: [queued, waiting, in_progress, completed, run_ended]}
        source: {type: string, enum: [webhook, pull, check, poll, scale_set]}
        delivery: {type: [string, "null"]}
        conclusion: {type: [string, "null"]}
    Considered:
      type: object
      required: [pool, why]
      properties:
        pool: {type: string}
        why: {type: string}
    Overview:
      type: object
      required: [at, obstacles, findings, pools, fleet]
      properties:
        at: {type: string, format: date-time}
        obstacles: {type: array, items: {type: string}, description: What keeps this process from being ready.}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        pools: {type: array, items: {$ref: "#/components/schemas/Pool"}}
        fleet: {$ref: "#/components/schemas/Fleet"}
    Activity:
      type: object
      required: [from, to, stepMillis, cut, pools, backlog, deliveries, rejections]
      properties:
        from: {type: string, format: date-time, description: Where the first step begins.}
        to: {type: string, format: date-time}
        stepMillis: {type: integer, format: int64}
        cut: {type: boolean, description: Whether the period holds more decisions than one request reads.}
        pools: {type: array, items: {$ref: "#/components/schemas/PoolSeries"}}
        backlog: {$ref: "#/components/schemas/Series"}
        backlogPeakMillis: {type: array, items: {type: integer}, description: How far into each step its peak lies.}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        rejections: {type: array, items: {$ref: "#/components/schemas/Rejection"}}
    PoolSeries:
      type: object
      required: [id, desired, running, jobs]
      properties:
        id: {type: string}
        desired: {$ref: "#/components/schemas/Series"}
        running: {$ref: "#/components/schemas/Series"}
        jobs: {$ref: "#/components/schemas/Series", description: Running and reserved together.}
        peakMillis: {type: array, items: {type: integer}, description: How far into each step its peak lies.}
    Delivery:
      type: object
      required: [at, job, name, heard, reason, message]
      properties:
        at: {type: string, format: date-time}
        job: {type: integer, format: int64}
        name: {type: [string, "null"]}
        heard: {$ref: "#/components/schemas/Heard"}
        reason: {$ref: "#/components/schemas/Reason"}
        message: {type: string}
    Rejection:
      type: object
      required: [at, message]
      properties:
        at: {type: string, format: date-time}
        message: {type: string}
    Moment:
      type: object
      required: [at, readBackTo, pools, jobs, longestQueued]
      properties:
        at: {type: string, format: date-time}
        readBackTo: {type: [string, "null"], format: date-time, description: Always null.}
        pools: {type: array, items: {$ref: "#/components/schemas/PoolSize"}}
        jobs: {$ref: "#/components/schemas/JobCounts"}
        longestQueued: {type: array, items: {$ref: "#/components/schemas/Job"}}
