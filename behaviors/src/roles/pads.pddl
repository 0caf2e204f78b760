; How an arming point passes helicopters through its pads.
(define (domain pads)
  (:requirements :strips :typing :negative-preconditions)
  (:types aircraft pad)
  (:predicates (waiting ?a - aircraft) (served ?a - aircraft) (works ?p - pad) (taken ?p - pad))
  (:action land
    :parameters (?a - aircraft ?p - pad)
    :precondition (and (waiting ?a) (works ?p) (not (taken ?p)))
    :effect (and (served ?a) (taken ?p) (not (waiting ?a))))
  (:action vacate
    :parameters (?p - pad)
    :precondition (taken ?p)
    :effect (not (taken ?p))))
