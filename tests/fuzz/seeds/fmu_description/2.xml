<fmiModelDescription fmiVersion="2.0" guid="t"><CoSimulation modelIdentifier="m"/>
<TypeDefinitions><SimpleType name="T"><Real unit="m" min="0"/></SimpleType></TypeDefinitions>
<DefaultExperiment stopTime="1"/>
<ModelVariables><ScalarVariable name="x" valueReference="1" causality="input"><Real declaredType="T" start="2"/></ScalarVariable></ModelVariables>
</fmiModelDescription>
