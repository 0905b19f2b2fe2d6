"""One suite's trials, in one go or, with `--until-decided`, look by look."""

from patternbench.analysis import sequential
from patternbench.analysis.pairing import Pairing
from patternbench.results.table import Collector, trials_table
from patternbench.results.trace import UNFINISHED
from patternbench.runner.schedule import Schedule


async def run_stages(schedule: Schedule, collector: Collector) -> bool:
    """Whether every trial that the run calls for has finished."""
    plan, criteria = schedule.maker.plan, collector.info.criteria
    agents, designs = await schedule.maker.agents(), plan.designs
    tasks, repeats = plan.tasks, plan.settings.repeats
    staged = plan.settings.until_decided and len(designs) > 1
    first_row, start, due = len(collector.rows), 0, 0
    for end in sequential.looks(len(tasks)) if staged else [len(tasks)]:
        contenders = [(design, agents[design.name]) for design in designs]
        await schedule.run((number, contenders) for number in range(start, end))
        due += (end - start) * len(designs) * repeats
        rows = collector.rows[first_row:]
        # A look at an incomplete prefix would let timing decide where patterns stop.
        if sum(row.outcome != UNFINISHED for row in rows) < due:
            return False
        if end < len(tasks):
            pairing = Pairing(trials_table(rows, collector.info), plan.patterns, criteria)
            going = [
                d for d in designs if d.name == pairing.baseline or not pairing.is_settled(d.name)
            ]
            going = going if len(going) > 1 else []
            schedule.dropped += (len(tasks) - end) * (len(designs) - len(going)) * repeats
            if not (designs := going):
                break
        start = end
    return True
