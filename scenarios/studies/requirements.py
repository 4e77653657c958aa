"""What a schedule's requirements are called in results."""

from optimizer.schedule.horizon import Requirement, RequirementKind

_REQUIREMENTS = {
    RequirementKind.STOCK: "stock of {}",
    RequirementKind.RESERVE: "reserve of {}",
    RequirementKind.CLOSING: "closing stock of {}",
    RequirementKind.USE_BY: "use-by date of {}",
    RequirementKind.YARD_RESERVE: "reserve of the whole yard",
    RequirementKind.YARD_CLOSING: "closing stock of the whole yard",
    RequirementKind.CONTRACT_MINIMUM: "contract minimum of {}",
    RequirementKind.CONTRACT_MAXIMUM: "contract maximum of {}",
    RequirementKind.SITE_CAP: "site cap on {}",
    RequirementKind.DAILY_SITE_CAP: "daily site cap on {}",
    RequirementKind.MAX_CHANGES: "cap on changes",
}


def requirement_label(requirement: Requirement) -> str:
    return _REQUIREMENTS[requirement.kind].format(requirement.subject)
