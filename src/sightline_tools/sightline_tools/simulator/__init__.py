"""A drive simulator: the demo, exact truth for tests, and extra training frames."""

from sightline_tools.simulator.drive import Drive, Truth
from sightline_tools.simulator.scenario import Conditions, Rig, Scenario, SCENARIOS

__all__ = ['SCENARIOS', 'Conditions', 'Drive', 'Rig', 'Scenario', 'Truth']
