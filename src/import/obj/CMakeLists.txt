berth_feature(OBJ)
berth_sources(decode.c lines.c mtl.c obj.c scan.c used.c)
