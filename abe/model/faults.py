"""What ABE does to the network."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

PATIENCE_MS = 5000  # how long a person waits with no sign of work
ProfileName = Literal["none", "fast-3g", "slow-3g", "2g", "offline"]


class Throttle(NamedTuple):
    download_kbps: int
    upload_kbps: int
    latency_ms: int

    @property
    def download_bytes_per_second(self) -> float:
        return self.download_kbps * 1024 / 8

    @property
    def upload_bytes_per_second(self) -> float:
        return self.upload_kbps * 1024 / 8


THROTTLES: dict[str, Throttle] = {
    "fast-3g": Throttle(1500, 750, 40),
    "slow-3g": Throttle(400, 150, 400),
    "2g": Throttle(50, 30, 800),
}


class Fault(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: str = Field(description="The manual lists the kinds.")
    from_step: int = Field(1, ge=1, description="The fault starts just before this step and lasts to the end.")
    profile: Literal["fast-3g", "slow-3g", "2g"] | None = Field(None, description="The speed of `throttle`.")
    pattern: str | None = Field(None, description="A glob of the addresses that are hit, as the settings gave it.")
    endpoint: str | None = Field(
        None, description="In place of a pattern, one endpoint: `METHOD /path`, `*` for ids, then `#operation` if any."
    )
    assets: bool | None = Field(None, description="The pattern also hits scripts, styles, images and fonts.")
    delay_ms: int | None = Field(None, ge=0, description="How long `delay` and `timeout` hold a request.")
    first_only: bool | None = Field(None, description="Only the first matching request is hit.")
    html_body: bool | None = Field(None, description="The 503 of `unavailable` is a gateway's HTML page.")
