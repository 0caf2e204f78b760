; What a company's fuel and missiles allow. The commander's arithmetic supplies the last three predicates.
(define (domain sorties)
  (:requirements :strips :typing :negative-preconditions)
  (:types stop fuel stock)
  (:predicates
    (at ?here - stop)
    (busy)                                               ; it has yet to do what it came for
    (fuel ?f - fuel)
    (stock ?s - stock)                                   ; its missiles, and the turnrounds left to it
    (done ?attack - stop)
    (burns ?from ?to - stop ?before ?after - fuel)       ; with the time spent there, or the refuelling
    (takes ?attack - stop ?before ?after - stock)
    (gives ?point - stop ?before ?after - stock))
  (:action fly
    :parameters (?from ?to - stop ?before ?after - fuel)
    :precondition (and (at ?from) (not (busy)) (fuel ?before) (burns ?from ?to ?before ?after))
    :effect (and (not (at ?from)) (at ?to) (busy) (not (fuel ?before)) (fuel ?after)))
  (:action attack
    :parameters (?here - stop ?before ?after - stock)
    :precondition (and (at ?here) (busy) (stock ?before) (takes ?here ?before ?after))
    :effect (and (done ?here) (not (busy)) (not (stock ?before)) (stock ?after)))
  (:action rearm
    :parameters (?here - stop ?before ?after - stock)
    :precondition (and (at ?here) (busy) (stock ?before) (gives ?here ?before ?after))
    :effect (and (not (busy)) (not (stock ?before)) (stock ?after))))
