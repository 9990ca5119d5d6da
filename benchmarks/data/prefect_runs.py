"""Gives a new Prefect server some runs, variables and a deployment. It runs in Prefect's own environment."""

import prefect
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.variables import Variable


@prefect.task
def count_loans(branch: str) -> int:
    return len(branch)


@prefect.flow(log_prints=True)
def send_reminders(branch: str = "harbour") -> None:
    print(f"{count_loans(branch)} loans are due")


@prefect.flow
def renew_cards() -> None:
    raise RuntimeError("the card printer is empty")


for each in ("harbour", "old town"):
    send_reminders(each)
renew_cards(return_state=True)
for name, value in {"loan_days": 21, "opening_day": "Monday"}.items():
    Variable.set(name, value)
with prefect.get_client(sync_client=True) as server:
    pool = server.create_work_pool(WorkPoolCreate(name="office", type="process"))
    server.create_deployment(server.create_flow(send_reminders), name="weekly", work_pool_name=pool.name)
