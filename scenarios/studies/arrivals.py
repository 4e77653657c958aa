"""Deliveries as results list them."""

import datetime as dt

from scenarios.formulation.deliveries import Delivery
from scenarios.formulation.schedule.horizons import ScheduleSetup
from scenarios.studies.results.schedules import Arrival


def arrival_of(delivery: Delivery) -> Arrival:
    date = dt.date.fromordinal(min(max(delivery.due, 1), dt.date.max.toordinal()))
    return Arrival(str(date), delivery.lot, delivery.label, delivery.tonnes)


def arrivals(setup: ScheduleSetup) -> list[Arrival]:
    """From the start on."""
    start = setup.supply.calendar.start.toordinal()
    return [arrival_of(own) for own in sorted(setup.deliveries, key=lambda own: own.due) if own.due >= start]
