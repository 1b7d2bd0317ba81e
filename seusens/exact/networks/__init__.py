"""Decision networks (influence diagrams): exact policies, beliefs and the value of information."""

from seusens.exact.networks.elimination import TooLargeError
from seusens.exact.networks.formats import read_network
from seusens.exact.networks.information import (
    Information,
    InformationRanking,
    Inquiry,
    gather_information,
    rank_information,
    value_of_information,
)
from seusens.exact.networks.menus import Menus, network_menus
from seusens.exact.networks.network import DecisionNetwork
from seusens.exact.networks.nodes import ChanceNode, DecisionNode, UtilityNode
from seusens.exact.networks.policy import PolicyTable, Situation
from seusens.exact.networks.solution import NetworkSolution, action_utilities, posterior, solve_network

__all__ = [
    "ChanceNode",
    "DecisionNetwork",
    "DecisionNode",
    "Information",
    "InformationRanking",
    "Inquiry",
    "Menus",
    "NetworkSolution",
    "PolicyTable",
    "Situation",
    "TooLargeError",
    "UtilityNode",
    "action_utilities",
    "gather_information",
    "network_menus",
    "posterior",
    "rank_information",
    "read_network",
    "solve_network",
    "value_of_information",
]
