"""The one settings model behind YAML, flags, action inputs and the form."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from abe.model.anomalies import AnomalyType, FailOn
from abe.model.faults import ProfileName
from abe.model.steps import Step


class Section(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")


class SlowEndpoint(Section):
    pattern: str
    delay_ms: int = Field(ge=0)


class NetworkChaos(Section):
    enabled: bool = False
    profile: ProfileName = "none"
    blocked_endpoints: list[str] = []
    slow_endpoints: list[SlowEndpoint] = []
    sweep: bool | None = None

    @property
    def names_faults(self) -> bool:
        return self.profile != "none" or bool(self.blocked_endpoints or self.slow_endpoints)

    @property
    def sweeps(self) -> bool:
        return self.enabled and (not self.names_faults if self.sweep is None else self.sweep)


class BasicAuth(Section):
    username: str
    password: str


class Auth(Section):
    login_url: str | None = None
    username: str | None = None
    password: str | None = None
    steps: list[Step] = []
    storage_state: Path | None = None
    headers: dict[str, str] = {}
    basic: BasicAuth | None = None


class NamedJourney(Section):
    name: str = ""
    steps: list[Step]


class Exclude(Section):
    urls: list[str] = []
    selectors: list[str] = []


class Allow(Exclude):
    origins: list[str] = []


class Reset(Section):
    url: str | None = None
    method: str = "POST"
    command: str | None = None


class Viewport(Section):
    width: int = 1280
    height: int = 720


class IgnoreRule(Section):
    type: AnomalyType | None = None
    url: str | None = None
    message: str | None = None


class Shard(Section):
    index: int  # from 1
    count: int


class Settings(Section):
    url: str
    seed: int = 42
    max_actions: int = 500
    max_seconds: float = 300
    wait_seconds: float = 30
    fail_on: FailOn = "high"
    workers: int | None = None
    shard: Shard | None = None
    headed: bool = False
    browser_path: str | None = None
    viewport: Viewport = Viewport()
    start_paths: list[str] = []
    fields: dict[str, str] = {}
    journeys: list[NamedJourney] = []
    auth: Auth | None = None
    allow: Allow = Allow()
    exclude: Exclude = Exclude()
    reset: Reset | None = None
    ignore: list[IgnoreRule] = []
    known_file: Path = Path("abe-known.yml")
    compare_url: str | None = None
    network_chaos: NetworkChaos = NetworkChaos()

    _secrets: dict[str, str] = {}
    _warnings: list[str] = []

    @property
    def secrets(self) -> dict[str, str]:
        """The `${NAME}` values that the settings read for logins, journeys, fields and `reset`, by name."""
        return self._secrets

    @property
    def warnings(self) -> list[str]:
        return self._warnings
