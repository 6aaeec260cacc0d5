<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="pi" guid="mmopt-pi-1"
    description="A PI controller around three equal lags" variableNamingConvention="structured">
  <CoSimulation modelIdentifier="pi" canHandleVariableCommunicationStepSize="true"
      canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="s"/>
    <Unit name="1/s"/>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="60" stepSize="0.05"/>
  <ModelVariables>
    <ScalarVariable name="controller.kp" valueReference="0" causality="parameter" variability="fixed">
      <Real start="0.3" min="0.05" max="3"/>
    </ScalarVariable>
    <ScalarVariable name="controller.ki" valueReference="1" causality="parameter" variability="fixed">
      <Real start="0.1" min="0.02" max="1" unit="1/s"/>
    </ScalarVariable>
    <ScalarVariable name="plant.lag" valueReference="2" causality="parameter" variability="fixed">
      <Real start="1" min="0.1" unit="s"/>
    </ScalarVariable>
    <ScalarVariable name="setpoint" valueReference="3" causality="input">
      <Real start="1"/>
    </ScalarVariable>
    <ScalarVariable name="plant.y" valueReference="7" causality="output">
      <Real/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="5" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="5" dependencies=""/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
