"""What tokens cost. A price that is not known is None, never 0."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from patternbench.errors import InputError
from patternbench.models.messages import Usage
from patternbench.models.settings import Model, Price

Tariff = Callable[[int, int, int, str], float]
"""Dollars for input, output and cached tokens, at an ISO time."""


@dataclass(slots=True)
class Meter:
    """What a price depends on, for one call."""

    model: str
    """The name in bench.toml or on the command line."""
    served_by: str
    """The name that the endpoint gave."""
    url: str
    time: str
    usage: Usage


class Prices:
    def __init__(self, models: Mapping[str, Model], price_as: str | None = None) -> None:
        self._models = models
        self._instead = self._named(price_as) if price_as else None

    def _named(self, name: str) -> Tariff:
        if name in self._models and (price := self._models[name].price):
            return _own_tariff(price)
        provider, _, model = name.partition(":")
        if tariff := _hosted_tariff(name) or (model and _hosted_tariff(model, provider=provider)):
            return tariff
        raise InputError(
            f"--price-as: no price is known for '{name}'. Name a hosted model such as "
            "gpt-4o-mini or groq:llama-3.1-8b-instant, or a model with a price in bench.toml."
        )

    def listed(self, meter: Meter) -> float | None:
        """With no cache discount: patterns warm each other's cache, so it is not theirs to keep."""
        return _charge(self._instead or self._tariff(meter), meter, cached=0)

    def billed(self, meter: Meter) -> float | None:
        return _charge(self._tariff(meter), meter, cached=meter.usage.cached or 0)

    def spent(self, meter: Meter) -> float | None:
        """For a budget: the real list price. `--price-as` only fills in for a missing one."""
        return _charge(self._tariff(meter) or self._instead, meter, cached=0)

    def expected(self, model: Model, usage: Usage) -> float | None:
        """What a call that has not been made yet would spend."""
        now = datetime.now(UTC).isoformat()
        return self.spent(Meter(model.name, "", model.url, now, usage))

    def _tariff(self, meter: Meter) -> Tariff | None:
        model = self._models.get(meter.model)
        if model and model.price:
            return _own_tariff(model.price)
        if _is_local(meter.url):  # A local model may carry a hosted one's name.
            return None
        asked = (model and model.id) or meter.model
        return _hosted_tariff(meter.served_by, meter.url) or _hosted_tariff(asked, meter.url)


def _charge(tariff: Tariff | None, meter: Meter, cached: int) -> float | None:
    usage = meter.usage
    if tariff is None or usage.input is None or usage.output is None:
        return None
    return tariff(usage.input, usage.output, cached, meter.time) if usage.input else 0.0


def _own_tariff(price: Price) -> Tariff:
    cached_price = price.input if price.cached_input is None else price.cached_input
    return lambda input, output, cached, time: (
        ((input - cached) * price.input + cached * cached_price + output * price.output) / 1e6
    )


@cache
def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host


@cache
def _hosted_tariff(name: str, url: str | None = None, provider: str | None = None) -> Tariff | None:
    import genai_prices  # Slow to import, and a local model never needs it.
    from genai_prices.data_snapshot import get_snapshot

    try:
        host, model = get_snapshot().find_provider_model(name, None, provider, url)
    except LookupError:
        return None

    @lru_cache(maxsize=4096)
    def tariff(input: int, output: int, cached: int, time: str) -> float:
        usage = genai_prices.Usage(
            input_tokens=input, output_tokens=output, cache_read_tokens=cached
        )
        at = datetime.fromisoformat(time)
        return float(model.calc_price(usage, host, genai_request_timestamp=at).total_price)

    return tariff
