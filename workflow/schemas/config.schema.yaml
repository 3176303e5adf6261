# For editors. Made by `python -m lbaflow.config.reference`; edit the schema in scripts/lbaflow/config/, not this file.
$defs:
  AccuracyCodes:
    additionalProperties: false
    description: The values of the `correct` column.
    properties:
      correct:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        - items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: array
        description: Those that mean a correct response.
        title: Correct
      error:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        - items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: array
        description: Those that mean an error.
        title: Error
    required:
    - correct
    - error
    title: AccuracyCodes
    type: object
  Calibration:
    additionalProperties: false
    description: Simulation-based calibration of the sampler on this model and design.
    properties:
      task:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The task whose design is simulated.
        title: Task
      replicates:
        default: 200
        description: Data sets drawn from the prior.
        maximum: 100000
        minimum: 1
        title: Replicates
        type: integer
      batch_size:
        default: 100
        description: Replicates in one job. It changes no result.
        maximum: 100000
        minimum: 1
        title: Batch Size
        type: integer
      model:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The model that is simulated and refitted.
        title: Model
    required:
    - task
    - model
    title: Calibration
    type: object
  Contaminants:
    additionalProperties: false
    description: 'Guesses: a share of trials with a uniform RT and a random response.'
    properties:
      rate:
        default: 0.01
        description: The share of trials that are guesses.
        exclusiveMaximum: 1
        minimum: 0
        title: Rate
        type: number
      rt:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - minimum: 0
            type: number
          - exclusiveMinimum: 0
            type: number
          type: array
        - type: 'null'
        default: null
        description: The range of their RTs, in seconds. Without it, from 0 to the
          slowest RT that is not far beyond the others.
        title: Rt
    title: Contaminants
    type: object
  FileFormat:
    additionalProperties: false
    description: What cannot be told from a file itself. Most files need none of this.
    properties:
      header:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        - items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: array
        - type: 'null'
        default: null
        description: The columns' names, for a file that has no header line.
        title: Header
      separator:
        anyOf:
        - maxLength: 1
          minLength: 1
          type: string
        - type: 'null'
        default: null
        description: The character between fields. A space stands for any run of spaces.
        title: Separator
      encoding:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The text encoding, where it is not UTF-8, UTF-16 or Windows-1252.
        title: Encoding
      skip_lines:
        anyOf:
        - minimum: 0
          type: integer
        - type: 'null'
        default: null
        description: The number of lines above the header.
        title: Skip Lines
      thousands:
        anyOf:
        - enum:
          - ','
          - .
          - ' '
          - ''''
          type: string
        - type: 'null'
        default: null
        description: The mark that groups digits, as in 1,250 ms.
        title: Thousands
      table:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        - type: 'null'
        default: null
        description: The sheet of a workbook, or the data frame of an .rda file, where
          it holds several.
        title: Table
    title: FileFormat
    type: object
  Model:
    additionalProperties: false
    description: A formula for each parameter. A number fixes it, even in quotes;
      `free` gives each person one value.
    properties:
      A:
        anyOf:
        - type: number
        - type: string
        default: free
        description: The range of start points.
        title: A
      B:
        anyOf:
        - type: number
        - type: string
        default: free
        description: The gap from the top of that range to the threshold.
        title: B
      vc:
        anyOf:
        - type: number
        - type: string
        default: free
        description: The mean drift of the correct accumulator.
        title: Vc
      ve:
        anyOf:
        - type: number
        - type: string
        default: free
        description: The mean drift of each error accumulator.
        title: Ve
      t0:
        anyOf:
        - type: number
        - type: string
        default: free
        description: The non-decision time, in seconds.
        title: T0
      sv:
        anyOf:
        - type: number
        - type: string
        default: 1.0
        description: The drift SD of the correct accumulator. That of the error accumulators
          is always 1.
        title: Sv
      by_group:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: The parameters whose locations differ by group. Without it, all
          do.
        title: By Group
    title: Model
    type: object
  ModelRecovery:
    additionalProperties: false
    description: How often DIC picks the model that made the data.
    properties:
      task:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The task whose design is simulated.
        title: Task
      replicates:
        default: 20
        description: Data sets simulated from each model.
        maximum: 100000
        minimum: 1
        title: Replicates
        type: integer
      batch_size:
        default: 100
        description: Replicates in one job. It changes no result.
        maximum: 100000
        minimum: 1
        title: Batch Size
        type: integer
    required:
    - task
    title: ModelRecovery
    type: object
  Planning:
    additionalProperties: false
    description: Power curves over sample sizes, from a fitted pilot study or from
      stated population values.
    properties:
      task:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The task whose design is simulated.
        title: Task
      replicates:
        default: 100
        description: Data sets per design.
        maximum: 100000
        minimum: 1
        title: Replicates
        type: integer
      batch_size:
        default: 100
        description: Replicates in one job. It changes no result.
        maximum: 100000
        minimum: 1
        title: Batch Size
        type: integer
      model:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The model that is simulated and refitted.
        title: Model
      people:
        description: The numbers of people per group to try.
        items:
          maximum: 1000
          minimum: 2
          type: integer
        minItems: 1
        title: People
        type: array
      trials:
        description: The numbers of trials per cell to try.
        items:
          maximum: 100000
          minimum: 1
          type: integer
        minItems: 1
        title: Trials
        type: array
      power:
        default: 0.8
        description: The power wanted.
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Power
        type: number
      odds:
        default: 10
        description: The odds that count as finding a difference.
        exclusiveMinimum: 1
        title: Odds
        type: number
      parameters:
        anyOf:
        - items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: array
        - type: 'null'
        default: null
        description: The parameters or derived measures to plan for. Without it, all.
        title: Parameters
      population:
        anyOf:
        - additionalProperties:
            additionalProperties:
              maxItems: 2
              minItems: 2
              prefixItems:
              - type: number
              - exclusiveMinimum: 0
                type: number
              type: array
            type: object
          type: object
        - type: 'null'
        default: null
        description: 'Stated values, as `{group: {parameter: [location, scale]}}`.
          With these the task needs no `trials`.'
        title: Population
    required:
    - task
    - model
    - people
    - trials
    title: Planning
    type: object
  Power:
    additionalProperties: false
    description: False positives and power for the differences between groups.
    properties:
      task:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The task whose design is simulated.
        title: Task
      replicates:
        default: 100
        description: Data sets per hypothesis.
        maximum: 100000
        minimum: 1
        title: Replicates
        type: integer
      batch_size:
        default: 100
        description: Replicates in one job. It changes no result.
        maximum: 100000
        minimum: 1
        title: Batch Size
        type: integer
      model:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The model that is simulated and refitted.
        title: Model
    required:
    - task
    - model
    title: Power
    type: object
  PriorChange:
    additionalProperties: false
    description: The prior of one parameter's population. What is stated is in seconds;
      a key left out keeps its default.
    properties:
      location:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - type: number
          - exclusiveMinimum: 0
            type: number
          type: array
        - type: 'null'
        default: null
        description: Mean and SD of the normal prior on the location.
        title: Location
      scale:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - exclusiveMinimum: 0
            type: number
          - exclusiveMinimum: 0
            type: number
          type: array
        - type: 'null'
        default: null
        description: Shape and rate of the gamma prior on the scale.
        title: Scale
      truncated:
        anyOf:
        - type: boolean
        - type: 'null'
        default: null
        description: 'Whether values are cut to positive numbers: a choice for vc
          and ve. Shifts never are, and the rest always.'
        title: Truncated
    title: PriorChange
    type: object
  Published:
    additionalProperties: false
    description: Published results, shown for orientation. They never affect a fit.
    properties:
      source:
        description: Where they were published.
        title: Source
        type: string
      note:
        default: ''
        description: Why ours may differ.
        title: Note
        type: string
      dic:
        additionalProperties:
          additionalProperties:
            type: number
          type: object
        default: {}
        description: '`{task: {model: DIC}}`.'
        title: Dic
        type: object
      values:
        additionalProperties:
          additionalProperties:
            additionalProperties:
              additionalProperties:
                type: number
              type: object
            type: object
          type: object
        default: {}
        description: '`{task: {model: {parameter: {group: value}}}}`.'
        title: Values
        type: object
      odds:
        additionalProperties:
          additionalProperties:
            additionalProperties:
              type: number
            type: object
          type: object
        default: {}
        description: '`{task: {model: {parameter: odds}}}`, between the first two
          groups, in either direction.'
        title: Odds
        type: object
    required:
    - source
    title: Published
    type: object
  Range:
    additionalProperties: false
    description: Numbers between two limits, both included.
    properties:
      min:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        description: The lowest.
        title: Min
      max:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        description: The highest.
        title: Max
    title: Range
    type: object
  Recipe:
    additionalProperties: false
    description: How a task's trials are simulated. The task gives the choices, factors
      and drift convention.
    properties:
      formulas:
        additionalProperties:
          anyOf:
          - type: number
          - type: string
        description: The generating model, written like a fitted one. Editing a fitted
          model leaves the trials alone.
        title: Formulas
        type: object
      contaminants:
        anyOf:
        - $ref: '#/$defs/Contaminants'
        - type: 'null'
        default: null
        description: The guesses among the simulated trials.
      trials_per_cell:
        description: Trials per person in each combination of the task's factors,
          before any exclusion.
        maximum: 1000000
        minimum: 1
        title: Trials Per Cell
        type: integer
      people:
        anyOf:
        - additionalProperties:
            additionalProperties:
              items:
                type: number
              minItems: 1
              type: array
            type: object
          type: object
        - type: 'null'
        default: null
        description: 'Stated people: for each group (`all` if there are none) and
          parameter, a list with one value a person.'
        title: People
      population:
        anyOf:
        - $ref: '#/$defs/StatedPopulation'
        - type: 'null'
        default: null
        description: Populations to draw the people from, instead of `people`.
    required:
    - trials_per_cell
    title: Recipe
    type: object
  Recovery:
    additionalProperties: false
    description: Parameter recovery at the fitted values.
    properties:
      task:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The task whose design is simulated.
        title: Task
      replicates:
        default: 50
        description: Data sets simulated from the fit.
        maximum: 100000
        minimum: 1
        title: Replicates
        type: integer
      batch_size:
        default: 100
        description: Replicates in one job. It changes no result.
        maximum: 100000
        minimum: 1
        title: Batch Size
        type: integer
      model:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        description: The model that is simulated and refitted.
        title: Model
    required:
    - task
    - model
    title: Recovery
    type: object
  Sampler:
    additionalProperties: false
    description: How a posterior is sampled.
    properties:
      method:
        default: auto
        description: '`auto` runs until it has converged. `de` is plain DE-MCMC of
          a fixed length.'
        enum:
        - auto
        - de
        title: Method
        type: string
      chains:
        default: 4
        description: The number of chains. `de` needs at least 3, and has no default.
        maximum: 1000
        minimum: 2
        title: Chains
        type: integer
      ess:
        default: 400
        description: The bulk and tail effective sample size that every parameter
          must reach.
        maximum: 100000
        minimum: 100
        title: Ess
        type: integer
      max_iterations:
        default: 100000
        description: '`auto` only: the budget of iterations per chain, burn-in included.'
        minimum: 100
        title: Max Iterations
        type: integer
      iterations:
        anyOf:
        - maximum: 10000000
          minimum: 4
          type: integer
        - type: 'null'
        default: null
        description: '`de` only: the length of each chain, burn-in included.'
        title: Iterations
      burn_in:
        anyOf:
        - minimum: 0
          type: integer
        - type: 'null'
        default: null
        description: '`de` only: how many iterations are dropped.'
        title: Burn In
    title: Sampler
    type: object
  StandIn:
    additionalProperties: false
    description: Simulated trials in place of a file. Every output made from them
      is labelled as simulated.
    properties:
      simulate:
        $ref: '#/$defs/Recipe'
        description: The recipe.
    required:
    - simulate
    title: StandIn
    type: object
  StatedPopulation:
    additionalProperties: false
    description: The populations that simulated people are drawn from.
    properties:
      people_per_group:
        description: How many people each group has.
        maximum: 10000
        minimum: 1
        title: People Per Group
        type: integer
      location:
        additionalProperties:
          anyOf:
          - type: number
          - additionalProperties:
              type: number
            type: object
        description: 'Each parameter''s location: one number for all groups, or one
          for each group.'
        title: Location
        type: object
      scale:
        additionalProperties:
          exclusiveMinimum: 0
          type: number
        description: Each parameter's scale, which the groups share.
        title: Scale
        type: object
    required:
    - people_per_group
    - location
    - scale
    title: StatedPopulation
    type: object
  Study:
    additionalProperties: false
    description: People in groups, who did one or more tasks.
    properties:
      title:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: The study's heading in the report.
        title: Title
      groups:
        default:
        - all
        description: The groups, in order. Rows of other groups are left out, and
          counted. Without it everybody is one group.
        items:
          anyOf:
          - type: string
          - type: number
          - type: boolean
        maxItems: 50
        minItems: 1
        title: Groups
        type: array
      group_sd:
        default: separate
        description: Whether each group has its own scales.
        enum:
        - separate
        - shared
        title: Group Sd
        type: string
      group_value:
        default: mean
        description: 'What stands for a group in contrasts: its population''s mean,
          or its location.'
        enum:
        - mean
        - location
        title: Group Value
        type: string
      odds_labels:
        default: false
        description: 'Names odds as some papers do: positive above 3, substantial
          above 10, strong above 30, and so on.'
        title: Odds Labels
        type: boolean
      priors:
        additionalProperties:
          $ref: '#/$defs/PriorChange'
        default: {}
        description: Changes to the default priors, by parameter.
        title: Priors
        type: object
      sampler:
        $ref: '#/$defs/Sampler'
        default:
          method: auto
          chains: 4
          ess: 400
          max_iterations: 100000
          iterations: null
          burn_in: null
        description: How each posterior is sampled.
      positive_drift:
        default: false
        description: Truncates each trial's drifts at zero, as rtdists and EMC2 do.
        title: Positive Drift
        type: boolean
      renormalise:
        default: true
        description: Divides the likelihood by the probability of responding inside
          `rt_window`.
        title: Renormalise
        type: boolean
      tasks:
        additionalProperties:
          $ref: '#/$defs/Task'
        description: The tasks, by name.
        minProperties: 1
        title: Tasks
        type: object
      loo:
        default: false
        description: Adds PSIS-LOO beside DIC.
        title: Loo
        type: boolean
      power:
        anyOf:
        - $ref: '#/$defs/Power'
        - type: 'null'
        default: null
        description: A power study. It needs two or more groups.
      planning:
        anyOf:
        - $ref: '#/$defs/Planning'
        - type: 'null'
        default: null
        description: Sample-size planning. It needs two or more groups.
      calibration:
        anyOf:
        - $ref: '#/$defs/Calibration'
        - type: 'null'
        default: null
        description: A check of the sampler.
      recovery:
        anyOf:
        - $ref: '#/$defs/Recovery'
        - type: 'null'
        default: null
        description: A check that the design can recover the parameters.
      model_recovery:
        anyOf:
        - $ref: '#/$defs/ModelRecovery'
        - type: 'null'
        default: null
        description: A check that the design can tell the models apart.
      published:
        anyOf:
        - $ref: '#/$defs/Published'
        - type: 'null'
        default: null
        description: Published results to show beside ours.
    required:
    - tasks
    title: Study
    type: object
  Task:
    additionalProperties: false
    description: A set of trials, and the models that are compared on them.
    properties:
      file:
        $ref: '#/$defs/FileFormat'
        default:
          header: null
          separator: null
          encoding: null
          skip_lines: null
          thousands: null
          table: null
        description: How the files are laid out.
      file_name:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Columns to take from each file's name, such as `"{group}_{subject}_*.csv"`.
          `*` matches anything.
        title: File Name
      people:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: A table with a row for each person. Its columns, such as the
          group, are added to that person's trials.
        title: People
      people_id:
        anyOf:
        - type: string
        - type: number
        - type: boolean
        - type: 'null'
        default: null
        description: The column of `people` that holds the ids, where it is not named
          as in the trials.
        title: People Id
      columns:
        additionalProperties:
          anyOf:
          - type: string
          - type: number
          - type: boolean
          - items:
              anyOf:
              - type: string
              - type: number
              - type: boolean
            type: array
        default: {}
        description: '`ours: theirs`, where the names differ. A list of label columns
          is joined with `_`.'
        title: Columns
        type: object
      rt_unit:
        default: s
        description: The unit of the RT column.
        enum:
        - s
        - ms
        title: Rt Unit
        type: string
      accuracy_codes:
        anyOf:
        - $ref: '#/$defs/AccuracyCodes'
        - type: 'null'
        default: null
        description: Needed unless the codes are 1 and 0, true and false, yes and
          no, or correct and incorrect.
      no_response:
        additionalProperties:
          anyOf:
          - $ref: '#/$defs/Range'
          - type: string
          - type: number
          - type: boolean
          - items:
              anyOf:
              - type: string
              - type: number
              - type: boolean
            type: array
        default: {}
        description: 'Values that mark a time-out, by column, such as `{status: 3}`.
          A missing, zero or negative RT always does.'
        title: No Response
        type: object
      keep:
        additionalProperties:
          anyOf:
          - $ref: '#/$defs/Range'
          - type: string
          - type: number
          - type: boolean
          - items:
              anyOf:
              - type: string
              - type: number
              - type: boolean
            type: array
        default: {}
        description: Only rows with one of these values in each of these columns are
          used.
        title: Keep
        type: object
      drop:
        additionalProperties:
          anyOf:
          - $ref: '#/$defs/Range'
          - type: string
          - type: number
          - type: boolean
          - items:
              anyOf:
              - type: string
              - type: number
              - type: boolean
            type: array
        default: {}
        description: Rows with any of these values are left out. `""` stands for an
          empty or missing value.
        title: Drop
        type: object
      relabel:
        additionalProperties:
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: object
        default: {}
        description: '`{column: {old: new}}` for a factor, subject, group, stimulus
          or response. `""` stands for a missing value.'
        title: Relabel
        type: object
      choices:
        default: 2
        description: The number of responses to choose from, and so of accumulators.
        maximum: 100
        minimum: 2
        title: Choices
        type: integer
      factors:
        additionalProperties:
          anyOf:
          - type: string
          - type: number
          - type: boolean
          - items:
              anyOf:
              - type: string
              - type: number
              - type: boolean
            type: array
        default: {}
        description: Each factor's levels, in order. Rows with other levels are left
          out, and counted.
        title: Factors
        type: object
      rt_window:
        default:
        - auto
        - auto
        description: 'The RTs that are kept, in seconds, both ends included. A limit
          may also be `auto`, null or a column''s name, and the upper one `{factor:
          {level: seconds}}`.'
        maxItems: 2
        minItems: 2
        prefixItems:
        - anyOf:
          - type: number
          - type: string
          - type: 'null'
        - anyOf:
          - type: number
          - type: string
          - type: 'null'
          - additionalProperties:
              additionalProperties:
                anyOf:
                - exclusiveMinimum: 0
                  type: number
                - type: 'null'
              type: object
            maxProperties: 1
            minProperties: 1
            type: object
        title: Rt Window
        type: array
      trials:
        anyOf:
        - $ref: '#/$defs/StandIn'
        - type: string
        - type: number
        - type: boolean
        - items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
          type: array
        - type: 'null'
        default: null
        description: A file, a glob, a URL or a list of them; or a recipe for simulated
          trials.
        title: Trials
      sha256:
        anyOf:
        - pattern: ^[0-9a-fA-F]{64}$
          type: string
        - type: 'null'
        default: null
        description: The checksum that the download must have, where `trials` is one
          URL.
        title: Sha256
      simulated:
        default: false
        description: Labels every table and figure as simulated. A recipe in `trials`
          always does.
        title: Simulated
        type: boolean
      contaminants:
        anyOf:
        - $ref: '#/$defs/Contaminants'
        - type: 'null'
        default:
          rate: 0.01
          rt: null
        description: 'Guesses: 1% unless stated. `null` means none.'
      time_scale:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: Multiplies the default priors of A, B and t0. Without it, the
          median RT divided by 0.6 s.
        title: Time Scale
      positive_drift:
        anyOf:
        - type: boolean
        - type: 'null'
        default: null
        description: Overrides the study's setting.
        title: Positive Drift
      renormalise:
        anyOf:
        - type: boolean
        - type: 'null'
        default: null
        description: Overrides the study's setting.
        title: Renormalise
      models:
        additionalProperties:
          $ref: '#/$defs/Model'
        description: The models, by name.
        minProperties: 1
        title: Models
        type: object
    required:
    - models
    title: Task
    type: object
additionalProperties: false
description: The top level of config.yaml.
properties:
  seed:
    default: 1
    description: The same seed gives the same results.
    exclusiveMaximum: 9223372036854775808
    minimum: 0
    title: Seed
    type: integer
  studies:
    additionalProperties:
      $ref: '#/$defs/Study'
    description: The studies, by name.
    minProperties: 1
    title: Studies
    type: object
  stand_ins:
    additionalProperties:
      $ref: '#/$defs/Recipe'
    default: {}
    description: A place for recipes of simulated trials, which tasks use by YAML
      alias.
    title: Stand Ins
    type: object
required:
- studies
title: Config
type: object
