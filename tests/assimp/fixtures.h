// Small files of Assimp's formats.
#pragma once

// A concave polygon of area 3.
static const char off[] = "OFF\n5 1 0\n0 0 0\n2 0 0\n1 1 0\n2 2 0\n0 2 0\n5 0 1 2 3 4\n";

// A triangle, in inches with Z up, whose material has a PNG of one texel embedded.
static const char fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
    "GlobalSettings: {\nProperties70: {\n"
    "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\nP: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
    "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n"
    "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",2.54\n}\n}\n"
    "Objects: {\n"
    "Geometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,100,0,0,0,200,300\n}\n"
    "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n"
    "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
    "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
    "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
    "Model: 2, \"Model::A\", \"Mesh\" {\nVersion: 232\n}\n"
    "Material: 3, \"Material::Paint\", \"\" {\nShadingModel: \"phong\"\n}\n"
    "Texture: 4, \"Texture::T\", \"\" {\nRelativeFilename: \"C:\\art\\dot.png\"\n}\n"
    "Video: 5, \"Video::V\", \"Clip\" {\nRelativeFilename: \"C:\\art\\dot.png\"\nContent: , "
    "\"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==\"\n}\n}\n"
    "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\nC: \"OP\",4,3, \"DiffuseColor\"\nC: \"OO\",5,4\n}\n";

// A camera of 90 degrees across and an orange spot, in centimetres.
static const char lit_fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
    "Model: 1, \"Model::Eye\", \"Camera\" {\nVersion: 232\n}\n"
    "NodeAttribute: 2, \"NodeAttribute::\", \"Camera\" {\nProperties70: {\n"
    "P: \"FieldOfView\", \"FieldOfView\", \"\", \"A\",90\n"
    "P: \"AspectWidth\", \"double\", \"Number\", \"\",800\n"
    "P: \"AspectHeight\", \"double\", \"Number\", \"\",400\n"
    "P: \"NearPlane\", \"double\", \"Number\", \"\",10\n"
    "P: \"FarPlane\", \"double\", \"Number\", \"\",4000\n}\n}\n"
    "Model: 3, \"Model::Lamp\", \"Light\" {\nVersion: 232\n}\n"
    "NodeAttribute: 4, \"NodeAttribute::\", \"Light\" {\nProperties70: {\n"
    "P: \"LightType\", \"enum\", \"\", \"\",2\nP: \"Color\", \"Color\", \"\", \"A\",1,0.5,0\n"
    "P: \"Intensity\", \"Number\", \"\", \"A\",200\nP: \"InnerAngle\", \"Number\", \"\", \"A\",30\n"
    "P: \"OuterAngle\", \"Number\", \"\", \"A\",60\n}\n}\n}\n"
    "Connections: {\nC: \"OO\",1,0\nC: \"OO\",2,1\nC: \"OO\",3,0\nC: \"OO\",4,3\n}\n";

// A square in centimetres, placed twice.
static const char collada[] =
    "<COLLADA version='1.4.1'><asset><unit meter='0.01'/></asset><library_geometries>"
    "<geometry id='g'><mesh><source id='p'>"
    "<float_array id='a' count='12'>0 0 0 100 0 0 100 100 0 0 100 0</float_array>"
    "<technique_common><accessor source='#a' count='4' stride='3'><param name='X'/>"
    "<param name='Y'/><param name='Z'/></accessor></technique_common></source>"
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><polylist count='1'>"
    "<input semantic='VERTEX' source='#v' offset='0'/><vcount>4</vcount><p>0 1 2 3</p></polylist>"
    "</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id='s'>"
    "<node><instance_geometry url='#g'/></node>"
    "<node><translate>0 0 300</translate><instance_geometry url='#g'/></node></visual_scene>"
    "</library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>";

// A square of two triangles. "Smile" lifts its third point by 5, and goes from 0 to 1 in four
// seconds. "Wink" has one key, at one second. The joint "Jaw" holds all four points.
static const char rigged_fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
    "Geometry: 1, \"Geometry::Face\", \"Mesh\" {\n"
    "Vertices: *12 {\na: 0,0,0,1,0,0,1,1,0,0,1,0\n}\nPolygonVertexIndex: *6 {\na: 0,1,-3,0,2,-4\n}\n"
    "LayerElementNormal: 0 {\nMappingInformationType: \"ByVertice\"\n"
    "ReferenceInformationType: \"Direct\"\nNormals: *12 {\na: 0,0,1,0,0,1,0,0,1,0,0,1\n}\n}\n"
    "LayerElementTangent: 0 {\nMappingInformationType: \"ByVertice\"\n"
    "ReferenceInformationType: \"Direct\"\nTangents: *12 {\na: 1,0,0,1,0,0,1,0,0,1,0,0\n}\n}\n"
    "Layer: 0 {\nLayerElement: {\nType: \"LayerElementNormal\"\nTypedIndex: 0\n}\n"
    "LayerElement: {\nType: \"LayerElementTangent\"\nTypedIndex: 0\n}\n}\n}\n"
    "Model: 2, \"Model::Face\", \"Mesh\" {\nVersion: 232\nProperties70: {\n"
    "P: \"health\", \"int\", \"Integer\", \"A+U\",3\nP: \"mass\", \"double\", \"Number\", \"A+U\",0.1\n"
    "P: \"path\", \"KString\", \"\", \"U\", \"a\\b\"\nP: \"InheritType\", \"enum\", \"\", \"\",1\n}\n}\n"
    "Deformer: 3, \"Deformer::Shapes\", \"BlendShape\" {\nVersion: 100\n}\n"
    "Deformer: 4, \"SubDeformer::Smile\", \"BlendShapeChannel\" {\nDeformPercent: 0\n}\n"
    "Geometry: 5, \"Geometry::Smile\", \"Shape\" {\nIndexes: *1 {\na: 2\n}\n"
    "Vertices: *3 {\na: 0,0,5\n}\nNormals: *3 {\na: 0,0,0\n}\n}\n"
    "Deformer: 6, \"SubDeformer::Wink\", \"BlendShapeChannel\" {\nDeformPercent: 0\n}\n"
    "Geometry: 7, \"Geometry::Wink\", \"Shape\" {\nIndexes: *1 {\na: 0\n}\n"
    "Vertices: *3 {\na: 0,-1,0\n}\nNormals: *3 {\na: 0,0,0\n}\n}\n"
    "Model: 14, \"Model::Jaw\", \"LimbNode\" {\nVersion: 232\n}\nDeformer: 15, \"Deformer::\", \"Skin\" {\n}\n"
    "Deformer: 16, \"SubDeformer::\", \"Cluster\" {\nIndexes: *4 {\na: 0,1,2,3\n}\nWeights: *4 {\na: 1,1,1,1\n}\n"
    "Transform: *16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\n"
    "TransformLink: *16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\n}\n"
    "AnimationStack: 8, \"AnimStack::Greet\", \"\" {\n}\nAnimationLayer: 9, \"AnimLayer::Base\", \"\" {\n}\n"
    "AnimationCurveNode: 10, \"AnimCurveNode::DeformPercent\", \"\" {\n}\n"
    "AnimationCurveNode: 11, \"AnimCurveNode::DeformPercent\", \"\" {\n}\n"
    "AnimationCurve: 12, \"AnimCurve::\", \"\" {\nKeyTime: *2 {\na: 0,184744632000\n}\n"
    "KeyValueFloat: *2 {\na: 0,100\n}\n}\n"
    "AnimationCurve: 13, \"AnimCurve::\", \"\" {\nKeyTime: *1 {\na: 46186158000\n}\n"
    "KeyValueFloat: *1 {\na: 50\n}\n}\n}\n"
    "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,1\nC: \"OO\",4,3\nC: \"OO\",5,4\n"
    "C: \"OO\",6,3\nC: \"OO\",7,6\nC: \"OO\",9,8\nC: \"OO\",10,9\nC: \"OO\",11,9\n"
    "C: \"OO\",14,0\nC: \"OO\",15,1\nC: \"OO\",16,15\nC: \"OO\",14,16\n"
    "C: \"OP\",10,4,\"DeformPercent\"\nC: \"OP\",11,6,\"DeformPercent\"\n"
    "C: \"OP\",12,10,\"d|DeformPercent\"\nC: \"OP\",13,11,\"d|DeformPercent\"\n}\n";
