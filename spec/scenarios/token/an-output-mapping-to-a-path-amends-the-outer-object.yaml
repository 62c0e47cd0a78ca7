title: An output mapping to a path amends the object outside the node
clauses: [TOKEN-11]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {inputs: {car: =spare}, outputs: {car.colour: '="red"'}}
steps:
  - start: main
    variables: {car: {make: Volvo, colour: blue}, spare: {make: Fiat}}
  - complete: a
    see: {variables: {car: {make: Volvo, colour: red}}}
